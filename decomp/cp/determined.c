#include "decomp/cp/determined.h"

#include "decomp/connected.h"
#include "decomp/cp/tree.h"
#include "decomp/notes.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

typedef struct {
    const pd_observed *data;
    const polyad_cp_options *options;
    polyad_cp_model *model;
    int64_t rows[POLYAD_MAX_ORDER]; // that have entries
} census;

static polyad_status note_slices(const census *job, int mode, int64_t count, const int64_t *slices,
                                 bool are_empty) {
    if (count == 0)
        return POLYAD_OK;
    const int64_t first = job->options->numbering.first_index;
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
        } else if (!job->data->is_graded && count < (double)factor->extent[1] - 0.5) {
            scarce[found[1]++] = i;
        }
    }
    job->rows[mode] -= found[0];
    PD_TRY(note_slices(job, mode, found[0], empty, true));
    return note_slices(job, mode, found[1], scarce, false);
}

static polyad_status count_entries(census *job) {
    const pd_observed *data = job->data;
    const polyad_tensor *x = &data->input.tensor;
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor ones[POLYAD_MAX_ORDER];
    for (int n = 0; n < x->order; n++) {
        ones[n] = pd_scope_matrix(&scope, x->type, x->extent[n], 1);
        PD_TRY(scope.status);
        pd_fill(1, &ones[n]);
    }
    return pd_contract_each_mode(
        data, (pd_tree_factors){.of_weights = ones, .skipped = job->options->fixed}, judge_mode,
        job);
}

// Each such group can trade scale between the two modes by itself.
static polyad_status note_groups(const census *job) {
    const polyad_mode_set fixed = job->options->fixed;
    const int64_t first = job->options->numbering.first_index;
    for (int m = 0; m < job->model->order; m++) {
        for (int n = m + 1; n < job->model->order; n++) {
            int64_t groups = 1;
            if (!pd_has_mode(fixed, m) && !pd_has_mode(fixed, n))
                PD_TRY(pd_count_groups(job->data, (int[]){m, n}, job->rows[m] + job->rows[n],
                                       &groups));
            if (groups > 1)
                return pd_note(&job->model->notes, POLYAD_NOTE_UNDETERMINED,
                               "The observed entries fall into %" PRId64
                               " groups that share no slice of modes %" PRId64 " and %" PRId64
                               ", so the model's values between the groups are arbitrary.",
                               groups, first + m, first + n);
        }
    }
    return POLYAD_OK;
}

double pd_excess_size(const pd_observed *data, const pd_terms *terms) {
    return sqrt(data->share * pd_real_dot(pd_terms_rank(terms), terms->weights, terms->weights)) /
           data->input.norm;
}

polyad_status pd_note_undetermined(const pd_observed *data, const pd_terms *terms,
                                   const polyad_cp_options *options, polyad_cp_model *model) {
    const polyad_tensor *x = &data->input.tensor;
    const int64_t rank = model->weights.extent[0];
    census job = {.data = data, .options = options, .model = model};
    for (int n = 0; n < x->order; n++)
        job.rows[n] = x->extent[n];
    if (data->has_gaps) {
        PD_TRY(count_entries(&job));
        PD_TRY(note_groups(&job));
    }
    if (data->has_gaps && !data->is_graded && !model->is_degenerate &&
        pd_excess_size(data, terms) > PD_RUNAWAY_SIZE)
        PD_TRY(pd_note(&model->notes, POLYAD_NOTE_UNDETERMINED,
                       "The model is far larger where entries are missing than where they are "
                       "observed; try a lower rank."));
    int64_t unknowns = x->order == 2 && !options->fixed ? rank * (2 - rank)
                                                        : rank; // a matrix's terms can be mixed
    for (int n = 0; n < x->order; n++)
        unknowns += pd_has_mode(options->fixed, n) ? 0 : rank * (job.rows[n] - 1);
    const int64_t entries = data->is_graded ? polyad_tensor_size(x) : llround(data->count);
    if (unknowns <= entries || options->ridge > 0)
        return POLYAD_OK;
    return pd_note(&model->notes, POLYAD_NOTE_NOT_UNIQUE,
                   "The model has %" PRId64 " unknowns for %" PRId64
                   " entries, so other terms fit as well; try a lower rank.",
                   unknowns, entries);
}
