#include "decomp/cp/determined.h"

#include "decomp/cp/tree.h"
#include "decomp/notes.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

typedef struct {
    const polyad_numbering *numbering;
    polyad_cp_model *model;
    int64_t rows; // that have entries
} census;

static polyad_status note_slices(const census *job, int mode, int64_t count, const int64_t *slices,
                                 bool are_empty) {
    if (count == 0)
        return POLYAD_OK;
    const int64_t first = job->numbering->first_index;
    return pd_note(&job->model->notes, POLYAD_NOTE_UNDETERMINED,
                   "Slice%s %s of mode %" PRId64 " %s %s.", count > 1 ? "s" : "",
                   pd_describe_list(count, slices, NULL, first).text, first + mode,
                   count > 1 ? "have" : "has",
                   are_empty ? "no observed entry, so the model is NaN there"
                             : "fewer observed entries than there are terms, so the model's other "
                               "values there are arbitrary");
}

static polyad_status judge_mode(void *context, int mode, const polyad_tensor *values,
                                const polyad_tensor *counts) {
    (void)values;
    census *job = context;
    const polyad_tensor *factor = &job->model->factors[mode];
    PD_AUTO(pd_scope) scope = {0};
    int64_t *empty = pd_scope_array(&scope, 2 * factor->extent[0], sizeof *empty);
    PD_TRY(scope.status);
    int64_t *scarce = empty + factor->extent[0];
    int64_t found[2] = {0, 0};
    for (int64_t i = 0; i < factor->extent[0]; i++) {
        const double count = creal(pd_entry(counts, i, 0));
        if (count == 0) {
            const polyad_tensor row = pd_select(factor, 0, i);
            pd_fill(NAN, &row);
            empty[found[0]++] = i;
        } else if (count < (double)factor->extent[1]) {
            scarce[found[1]++] = i;
        }
    }
    job->rows += factor->extent[0] - found[0];
    PD_TRY(note_slices(job, mode, found[0], empty, true));
    return note_slices(job, mode, found[1], scarce, false);
}

static polyad_status count_entries(const pd_observed *data, census *job) {
    const polyad_tensor *x = &data->input.tensor;
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor ones[POLYAD_MAX_ORDER];
    for (int n = 0; n < x->order; n++) {
        ones[n] = pd_scope_matrix(&scope, x->type, x->extent[n], 1);
        PD_TRY(scope.status);
        pd_fill(1, &ones[n]);
    }
    return pd_contract_each_mode(data, (pd_tree_factors){.of_weights = ones}, judge_mode, job);
}

double pd_excess_size(const pd_observed *data, const pd_terms *terms) {
    return sqrt(data->share * pd_real_dot(pd_terms_rank(terms), terms->weights, terms->weights)) /
           data->input.norm;
}

polyad_status pd_note_undetermined(const pd_observed *data, const pd_terms *terms,
                                   const polyad_numbering *numbering, polyad_cp_model *model) {
    const polyad_tensor *x = &data->input.tensor;
    const int64_t rank = model->weights.extent[0];
    census job = {.numbering = numbering, .model = model};
    if (data->has_gaps)
        PD_TRY(count_entries(data, &job));
    if (data->has_gaps && !model->is_degenerate && pd_excess_size(data, terms) > PD_RUNAWAY_SIZE)
        PD_TRY(pd_note(&model->notes, POLYAD_NOTE_UNDETERMINED,
                       "The model is far larger where entries are missing than where they are "
                       "observed; try a lower rank."));
    for (int n = 0; !data->has_gaps && n < x->order; n++)
        job.rows += x->extent[n];
    // The terms of a matrix can also be mixed.
    const int64_t unknowns = rank * (job.rows - (x->order == 2 ? rank : x->order - 1));
    const int64_t entries = llround(data->share * (double)polyad_tensor_size(x));
    if (unknowns <= entries)
        return POLYAD_OK;
    return pd_note(&model->notes, POLYAD_NOTE_NOT_UNIQUE,
                   "The model has %" PRId64 " unknowns for %" PRId64
                   " entries, so other terms fit as well; try a lower rank.",
                   unknowns, entries);
}
