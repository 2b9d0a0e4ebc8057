// Symmetric CP of a moment or cumulant that is too large to store. Each start decomposes the small
// tensor of the samples within its leading directions, and Gauss-Newton steps finish on the whole.
#include "decomp/notes.h"
#include "decomp/symmetric_cp/options.h"
#include "decomp/symmetric_cp/result.h"
#include "decomp/symmetric_cp/sample_tensor.h"
#include "decomp/symmetric_cp/standardized.h"
#include "decomp/symmetric_cp/symmetric_cp.h"
#include "decomp/symmetric_cp/whitened.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/range.h"

#include <math.h>

enum {
    SPARE_DIRECTIONS = 6,
    FIRST_DIRECTIONS = 24, // where the rank is to be chosen
    MOST_DIRECTIONS = 96,  // likewise
    MOST_STARTS = 4,
    MOST_STORED_ENTRIES = 5000000,
    MOST_CHANNELS = 8192
};

static const double LOOSE_ANGLE = 0.2; // a standard error, in radians

typedef struct {
    pd_scope *scope;
    polyad_symmetric_cp_options *options;
    int order;
    bool is_moment;
    pd_sample_tensor tensor; // once it is needed
    polyad_tensor basis;
    polyad_cp_model small; // of the tensor within the basis
    bool is_used;          // by a start
} sample_problem;

static void sample_problem_free(sample_problem *problem) {
    polyad_cp_model_free(&problem->small);
}

static bool can_store(int order, int64_t dimension) {
    return polyad_symmetric_size(order, dimension) <= MOST_STORED_ENTRIES;
}

// A pass for the stored tensor costs its entries, and some forty passes of contractions would be
// needed in its place.
static bool should_store(int order, int64_t channels, int64_t directions) {
    return can_store(order, channels) &&
           polyad_symmetric_size(order, channels) <= 100 * channels * directions;
}

// The engine needs only a bound on the norm, as a constant of the loss.
static polyad_status fit_within(sample_problem *problem, int64_t directions, int64_t rank,
                                uint64_t seed) {
    pd_cp_target *target = &problem->tensor.target;
    const polyad_symmetric_cp_options options = {.seed = seed, .ridge = problem->options->ridge};
    PD_AUTO(polyad_symmetric) stored = {0};
    if (!can_store(target->repeats, directions))
        return PD_FAIL(POLYAD_ERROR_MEMORY,
                       "the rank is past the limit for samples: %" PRId64
                       " directions at order %d make over %d entries",
                       directions, target->repeats, MOST_STORED_ENTRIES);
    problem->basis = pd_scope_matrix(problem->scope, POLYAD_F64, target->extent[0], directions);
    PD_TRY(problem->scope->status);
    PD_TRY(pd_sample_tensor_directions(&problem->tensor, seed, &problem->basis));
    PD_TRY(pd_sample_tensor_store(&problem->tensor, &problem->basis, &stored));
    double norm = 0;
    PD_TRY(polyad_symmetric_norm(&stored, &norm));
    target->norm = target->norm > 0 ? target->norm : 2 * fmax(norm, 1e-100);
    polyad_cp_model_free(&problem->small);
    // The directions were picked for being large, so their noise could pass for hidden terms.
    return pd_symmetric_cp(&stored, rank, &options, false, &problem->small);
}

static polyad_status start(void *context, int64_t index, uint64_t seed, pd_terms *terms) {
    sample_problem *problem = context;
    if (index == 0 && problem->options->start) {
        pd_copy(problem->options->start, &terms->vectors);
    } else {
        if (problem->is_used)
            PD_TRY(fit_within(problem, problem->basis.extent[1], pd_terms_rank(terms), seed));
        problem->is_used = true;
        PD_TRY(pd_matmul(&problem->basis, problem->small.factors, &terms->vectors));
    }
    pd_terms_normalize(&problem->tensor.target, terms);
    return POLYAD_OK;
}

// With no rank, the directions double until some are left over.
static polyad_status fit_first(sample_problem *problem, int64_t rank) {
    const pd_cp_target *target = &problem->tensor.target;
    for (int64_t wanted = rank ? rank + SPARE_DIRECTIONS : FIRST_DIRECTIONS;; wanted *= 2) {
        PD_TRY(
            fit_within(problem, pd_min(wanted, target->extent[0]), rank, problem->options->seed));
        const bool has_room = problem->small.weights.extent[0] + SPARE_DIRECTIONS / 2 <= wanted &&
                              !polyad_notes_find(&problem->small.notes, POLYAD_NOTE_DOUBTFUL_RANK);
        if (rank || has_room || wanted >= pd_min(target->extent[0], MOST_DIRECTIONS))
            return POLYAD_OK;
    }
}

// The model's type must hold the weights, to within the rounding of the largest.
static polyad_status check_weights(const pd_sample_tensor *tensor, const pd_terms *terms,
                                   polyad_type type) {
    double largest = 0;
    for (int64_t r = 0; r < pd_terms_rank(terms); r++)
        largest = fmax(largest, fabs(terms->weights[r]));
    const pd_unit unit = {.exponent = -ilogb(tensor->view.scale[0]) * tensor->target.repeats,
                          .spread = largest};
    return pd_restore_entry(type, unit, &largest);
}

static polyad_status export_outcome(const sample_problem *problem, pd_symmetric_outcome *outcome,
                                    polyad_type type, polyad_cp_model *model) {
    pd_terms *terms = &outcome->fit.terms;
    PD_TRY(pd_sample_tensor_error(&problem->tensor, terms, problem->options->ridge, &terms->error));
    PD_TRY(check_weights(&problem->tensor, terms, type));
    PD_TRY(pd_symmetric_model_of(outcome, problem->tensor.unit, type, model));
    return pd_note(&model->notes, POLYAD_NOTE_ESTIMATED_ERROR,
                   "The relative error is an estimate, from random contractions of the samples.");
}

static polyad_status fit_implicitly(sample_problem *problem, int64_t rank, pd_monitor monitor,
                                    polyad_type type, polyad_cp_model *model) {
    const polyad_symmetric_cp_options *options = problem->options;
    const pd_cp_target *target = &problem->tensor.target;
    PD_TRY(fit_first(problem, rank));
    pd_symmetric_outcome outcome = {
        .fit.terms = pd_terms_new(problem->scope, target, problem->small.weights.extent[0]),
        .order = target->repeats,
        .choice = problem->small.rank_choice,
        .spectrum = pd_scope_copy(problem->scope, POLYAD_F64, &problem->small.spectrum),
        .has_doubtful_rank = polyad_notes_find(&problem->small.notes, POLYAD_NOTE_DOUBTFUL_RANK)};
    PD_TRY(problem->scope->status);
    const int64_t starts = options->starts ? options->starts : options->start != NULL;
    const pd_cp_search search = {.target = target,
                                 .monitor = monitor,
                                 .ridge = options->ridge,
                                 .seed = pd_random_stream(options->seed, 1),
                                 .start = start,
                                 .context = problem,
                                 .informed = INT64_MAX,
                                 .agreement = starts ? 0 : 2,
                                 .fewest_starts = starts,
                                 .most_starts = starts ? starts : MOST_STARTS,
                                 .budget = &(pd_budget){.limit = INFINITY}};
    PD_TRY(pd_cp_search_run(&search, &outcome.fit));
    if (outcome.fit.restarts.convergence.stop == POLYAD_STALLED)
        PD_TRY(pd_cp_finish(&search, &outcome.fit));
    return export_outcome(problem, &outcome, type, model);
}

static polyad_status fit_stored(const polyad_source *source, int order, bool is_moment,
                                int64_t rank, const polyad_symmetric_cp_options *options,
                                polyad_cp_model *model) {
    PD_AUTO(polyad_symmetric) stored = {0};
    PD_TRY((is_moment ? polyad_moment : polyad_cumulant)(source, order, &stored));
    PD_AUTO(polyad_cp_model) found = {0};
    PD_TRY(polyad_symmetric_cp(&stored, rank, options, &found));
    if (isinf(pd_norm(&found.weights)))
        return PD_FAIL(POLYAD_ERROR_DATA,
                       "the weights are too large for the samples' type; rescale the samples");
    PD_HAND_OVER(found, model);
    return POLYAD_OK;
}

// Of the least error, from the stored tensor if that is small.
static polyad_status fit_plainly(sample_problem *problem, const polyad_source *source, int64_t rank,
                                 pd_monitor monitor, polyad_cp_model *model) {
    const int order = problem->order;
    if (should_store(order, pd_channels(source),
                     rank ? rank + SPARE_DIRECTIONS : FIRST_DIRECTIONS)) {
        const polyad_status status =
            fit_stored(source, order, problem->is_moment, rank, problem->options, model);
        // A type may hold the weights though not the entries of the smallest channels. Workers
        // must not go on, since the failure may be that of another.
        if (status != POLYAD_ERROR_DATA || source->workers.sum)
            return status;
    }
    if (!problem->tensor.view.source)
        PD_TRY(pd_sample_tensor_of(problem->scope, source, order, problem->is_moment,
                                   &problem->tensor));
    return fit_implicitly(problem, rank, monitor, source->samples.type, model);
}

// The spectrum stays that of the cumulant itself.
static polyad_status take_checked_terms(const sample_problem *problem, const pd_sample_check *check,
                                        polyad_cp_model *model) {
    const bool is_given = model->rank_choice == POLYAD_RANK_GIVEN;
    pd_symmetric_outcome outcome = {
        .fit = {.terms = check->terms,
                .starts = 1,
                .restarts = {.starts_at_best = 1,
                             .convergence = check->whitened.terms.convergence}},
        .order = model->order,
        .choice = is_given ? POLYAD_RANK_GIVEN : POLYAD_RANK_BY_GAP,
        .spectrum = model->spectrum};
    PD_AUTO(polyad_cp_model) found = {0};
    PD_TRY(export_outcome(problem, &outcome, model->weights.type, &found));
    pd_copy(&model->spectrum, &found.spectrum);
    PD_TRY(pd_note_standardized("to the whitened samples", &found.notes));
    polyad_cp_model_free(model);
    PD_HAND_OVER(found, model);
    return POLYAD_OK;
}

// A settled count spares the search for a rank, and its terms start the plain fit.
static polyad_status fit_checked(sample_problem *problem, const polyad_source *source, int64_t rank,
                                 pd_monitor monitor, polyad_cp_model *model) {
    PD_AUTO(pd_sample_check) check = {0};
    PD_TRY(pd_sample_tensor_of(problem->scope, source, problem->order, false, &problem->tensor));
    PD_TRY(pd_sample_check_of(problem->scope, &problem->tensor, rank, problem->options, &check));
    const int64_t count = pd_whitened_count(&check.whitened);
    problem->options->start = check.is_settled ? &check.terms.vectors : NULL;
    PD_TRY(fit_plainly(problem, source, check.is_settled ? count : rank, monitor, model));
    if (check.is_settled) {
        model->rank_choice = POLYAD_RANK_BY_GAP;
        pd_notes_remove(&model->notes, POLYAD_NOTE_INEXACT);
    }
    if (model->convergence.stop == POLYAD_CANCELLED)
        return POLYAD_OK;
    pd_sample_verdict verdict;
    PD_TRY(pd_judge_plain_fit(&check, model, &verdict));
    if (verdict.is_replaced)
        PD_TRY(take_checked_terms(problem, &check, model));
    PD_TRY(pd_note_rank(model->rank_choice, verdict.is_doubtful, model->weights.extent[0],
                        &model->notes));
    return pd_note_loose(verdict.is_counted ? count : 0, check.errors, LOOSE_ANGLE, &model->notes);
}

polyad_status polyad_symmetric_cp_of_samples(const polyad_source *source,
                                             polyad_statistic statistic, int order, int64_t rank,
                                             const polyad_symmetric_cp_options *options,
                                             polyad_cp_model *model) {
    polyad_symmetric_cp_options settings = options ? *options : (polyad_symmetric_cp_options){0};
    pd_monitor monitor;
    PD_REQUIRE_POINTER(model);
    PD_TRY(pd_check_source(source));
    const polyad_type type = source->samples.type;
    const int64_t channels = pd_channels(source);
    PD_TRY(pd_check_sample_kind(type, false));
    PD_REQUIRE((unsigned)statistic <= POLYAD_MOMENT, "there is no statistic %d", (int)statistic);
    PD_REQUIRE(order == 3 || order == 4, "the order must be 3 or 4, not %d", order);
    PD_REQUIRE(channels <= MOST_CHANNELS,
               "%" PRId64
               " channels are past the limit of %d (samples are rows, channels are columns)",
               channels, MOST_CHANNELS);
    PD_REQUIRE(!settings.orthogonal && settings.relative_error == 0,
               "an orthogonal fit, or one to a relative error, needs the stored tensor");
    PD_TRY(pd_take_symmetric_cp_options(&settings, type, channels, &rank, &monitor));
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(sample_problem) problem = {.scope = &scope,
                                       .options = &settings,
                                       .order = order,
                                       .is_moment = statistic == POLYAD_MOMENT};
    PD_AUTO(polyad_cp_model) found = {0};
    PD_TRY((problem.is_moment || settings.start ? fit_plainly : fit_checked)(&problem, source, rank,
                                                                             monitor, &found));
    PD_HAND_OVER(found, model);
    return POLYAD_OK;
}
