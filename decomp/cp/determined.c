#include "decomp/cp/determined.h"

#include "decomp/coverage.h"
#include "decomp/cp/tree.h"
#include "decomp/notes.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static const double LEAST_SEEN = 0.05; // of a term's squared norm, over the observed share
static const char RUNAWAY_CURE[] = "try unimodal modes, a small ridge or a lower rank";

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

double pd_excess_size(const pd_observed *data, const pd_terms *terms) {
    return sqrt(data->share * pd_real_dot(pd_terms_rank(terms), terms->weights, terms->weights)) /
           data->input.norm;
}

// `seen` has, for each row and term, the observed part of the other vectors' squared norm.
static polyad_status judge_terms(void *context, int mode, const polyad_tensor *values,
                                 const polyad_tensor *seen) {
    (void)values;
    const census *job = context;
    const polyad_tensor *factor = &job->model->factors[mode];
    const polyad_tensor *weights = &job->model->weights;
    PD_AUTO(pd_scope) scope = {0};
    int64_t *hidden = pd_scope_array(&scope, factor->extent[1], sizeof *hidden);
    PD_TRY(scope.status);
    int64_t count = 0;
    for (int64_t r = 0; r < factor->extent[1]; r++) {
        double share = 0;
        for (int64_t i = 0; i < factor->extent[0]; i++)
            share += pow(cabs(pd_entry(factor, i, r)), 2) * creal(pd_entry(seen, i, r));
        if (share < LEAST_SEEN * job->data->share && pd_get(weights->type, weights->data, r) != 0)
            hidden[count++] = r;
    }
    if (count == 0)
        return POLYAD_OK;
    return pd_note(&job->model->notes, POLYAD_NOTE_UNDETERMINED,
                   "Term%s %s lie%s almost wholly where entries are missing; %s.",
                   count > 1 ? "s" : "",
                   pd_describe_list(count, hidden, NULL, job->options->numbering.first_index).text,
                   count > 1 ? "" : "s", RUNAWAY_CURE);
}

// Where a whole corner is missing, a term can grow there at no cost, and fit a little more noise.
static polyad_status note_runaway(census *job, const pd_terms *terms) {
    const polyad_cp_model *model = job->model;
    if (pd_excess_size(job->data, terms) > PD_RUNAWAY_SIZE)
        return pd_note(&job->model->notes, POLYAD_NOTE_UNDETERMINED,
                       "The model is far larger where entries are missing than where they are "
                       "observed; %s.",
                       RUNAWAY_CURE);
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor squares[POLYAD_MAX_ORDER];
    for (int n = 0; n < model->order; n++) {
        squares[n] = pd_scope_copy(&scope, model->weights.type, &model->factors[n]);
        PD_TRY(scope.status);
        if (pd_is_complex(squares[n].type))
            pd_map_tensors(PD_CONJUGATE, 0, &squares[n], 0, NULL, &squares[n]);
        pd_map_tensors(PD_MULTIPLY, 0, &squares[n], 0, &model->factors[n], &squares[n]);
    }
    const pd_tree_factors factors = {.of_weights = squares,
                                     .skipped = pd_modes_below(model->order) & ~POLYAD_MODE(0)};
    return pd_contract_each_mode(job->data, factors, judge_terms, job);
}

polyad_status pd_note_undetermined(const pd_observed *data, const pd_terms *terms,
                                   const polyad_cp_options *options, polyad_cp_model *model) {
    const polyad_tensor *x = &data->input.tensor;
    const int64_t rank = model->weights.extent[0];
    census job = {.data = data, .options = options, .model = model};
    for (int n = 0; n < x->order; n++)
        job.rows[n] = x->extent[n];
    if (data->has_gaps && !data->is_graded && !model->is_degenerate)
        PD_TRY(note_runaway(&job, terms));
    if (data->has_gaps) {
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
