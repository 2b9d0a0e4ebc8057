#include "decomp/coverage.h"

#include "decomp/connected.h"
#include "decomp/notes.h"
#include "tensor/products/labelled.h"

#include <math.h>

// The slab is cut along a mode that is kept.
static polyad_status count_slab(void *context, const pd_observed_slab *slab) {
    const pd_labelled weights = pd_label_modes(&slab->part.weights);
    pd_labelled counts = *(const pd_labelled *)context;
    for (int i = 0; i < counts.tensor.order; i++)
        if (counts.label[i] == slab->cut.mode)
            counts.tensor =
                pd_range(&counts.tensor, i, slab->first, weights.tensor.extent[slab->cut.mode]);
    return pd_contract(&weights, NULL, &counts);
}

polyad_status pd_count_observed(pd_scope *scope, const pd_observed *data, polyad_mode_set kept,
                                polyad_tensor *counts) {
    const polyad_tensor *x = &data->input.tensor;
    pd_labelled sums = {.tensor.type = x->type};
    for (int n = 0; n < x->order; n++)
        if (kept & POLYAD_MODE(n))
            pd_add_mode(&sums, n, x->extent[n]);
    const polyad_tensor shape = sums.tensor;
    *counts = pd_scope_vector(scope, x->type, polyad_tensor_size(&shape));
    PD_TRY(scope->status);
    sums.tensor = polyad_tensor_view(x->type, counts->data, shape.order, shape.extent, NULL);
    return pd_each_observed_slab(data, kept, count_slab, &sums);
}

polyad_status pd_note_slices(const pd_slice_census *census, polyad_numbering numbering,
                             polyad_notes *notes) {
    const int64_t extent = census->counts->extent[0];
    const int64_t first = numbering.first_index;
    PD_AUTO(pd_scope) scope = {0};
    int64_t *empty = pd_scope_array(&scope, 2 * extent, sizeof *empty);
    PD_TRY(scope.status);
    int64_t *scarce = empty + extent;
    int64_t empties = 0;
    int64_t scarcities = 0;
    for (int64_t i = 0; i < extent; i++) {
        const double count = creal(pd_entry(census->counts, i, 0));
        if (count == 0) {
            const polyad_tensor row = pd_select(census->rows, census->row_mode, i);
            pd_fill(NAN, &row);
            empty[empties++] = i;
        } else if (count < (double)census->needed - 0.5) {
            scarce[scarcities++] = i;
        }
    }
    if (empties > 0)
        PD_TRY(pd_note(notes, POLYAD_NOTE_UNDETERMINED,
                       "Slice%s %s of mode %" PRId64
                       " %s no observed entry, so the model is NaN there.",
                       empties > 1 ? "s" : "", pd_describe_list(empties, empty, NULL, first).text,
                       first + census->mode, empties > 1 ? "have" : "has"));
    if (scarcities == 0)
        return POLYAD_OK;
    return pd_note(notes, POLYAD_NOTE_UNDETERMINED,
                   "Slice%s %s of mode %" PRId64 " %s fewer observed entries than there are %s, so "
                   "the model's other values there are arbitrary.",
                   scarcities > 1 ? "s" : "",
                   pd_describe_list(scarcities, scarce, NULL, first).text, first + census->mode,
                   scarcities > 1 ? "have" : "has", census->unknowns);
}

// Each such group can trade scale between the two modes by itself.
polyad_status pd_note_groups(const pd_observed *data, polyad_mode_set modes,
                             const int64_t *occupied, polyad_numbering numbering,
                             polyad_notes *notes) {
    const int order = data->input.tensor.order;
    for (int m = 0; m < order; m++) {
        for (int n = m + 1; n < order; n++) {
            int64_t groups = 1;
            if (modes & POLYAD_MODE(m) && modes & POLYAD_MODE(n))
                PD_TRY(pd_count_groups(data, (int[]){m, n}, occupied[m] + occupied[n], &groups));
            if (groups > 1)
                return pd_note(notes, POLYAD_NOTE_UNDETERMINED,
                               "The observed entries fall into %" PRId64
                               " groups that share no slice of modes %" PRId64 " and %" PRId64
                               ", so the model's values between the groups are arbitrary.",
                               groups, numbering.first_index + m, numbering.first_index + n);
        }
    }
    return POLYAD_OK;
}
