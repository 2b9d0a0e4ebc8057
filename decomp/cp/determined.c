#include "decomp/cp/determined.h"

#include "decomp/coverage.h"
#include "decomp/cp/runaway.h"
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

static polyad_status judge_mode(void *context, int mode, const polyad_tensor *values,
                                const polyad_tensor *counts) {
    (void)values;
    census *job = context;
    const polyad_tensor *factor = &job->model->factors[mode];
    const polyad_tensor column = pd_select(counts, 1, 0);
    for (int64_t i = 0; i < factor->extent[0]; i++)
        job->rows[mode] -= pd_entry(counts, i, 0) == 0;
    const pd_slice_census slices = {.mode = mode,
                                    .counts = &column,
                                    .needed = job->data->is_graded ? 0 : factor->extent[1],
                                    .unknowns = "terms",
                                    .rows = factor};
    return pd_note_slices(&slices, job->options->numbering, &job->model->notes);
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

static polyad_status note_runaway(const pd_observed *data, const pd_terms *terms,
                                  bool has_hidden_term, polyad_cp_model *model) {
    const bool is_too_large =
        !model->is_degenerate && !data->is_graded && pd_excess_size(data, terms) > PD_RUNAWAY_SIZE;
    if (!is_too_large && !has_hidden_term)
        return POLYAD_OK;
    return pd_note(&model->notes, POLYAD_NOTE_UNDETERMINED,
                   "Some terms lie mostly where entries are missing; try unimodal modes, a ridge "
                   "or a lower rank.");
}

polyad_status pd_note_undetermined(const pd_observed *data, const pd_terms *terms,
                                   bool has_hidden_term, const polyad_cp_options *options,
                                   polyad_cp_model *model) {
    const polyad_tensor *x = &data->input.tensor;
    const int64_t rank = model->weights.extent[0];
    census job = {.data = data, .options = options, .model = model};
    for (int n = 0; n < x->order; n++)
        job.rows[n] = x->extent[n];
    if (data->has_gaps) {
        PD_TRY(note_runaway(data, terms, has_hidden_term, model));
        PD_TRY(count_entries(&job));
        PD_TRY(pd_note_groups(data, ~options->fixed, job.rows, options->numbering, &model->notes));
    }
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
