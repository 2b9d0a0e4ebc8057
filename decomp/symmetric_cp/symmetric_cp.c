// Symmetric CP: A = sum_r w_r a_r o ... o a_r, with unit vectors a_r, to the least Frobenius error.
#include "decomp/symmetric_cp/symmetric_cp.h"

#include "decomp/input.h"
#include "decomp/symmetric_cp/estimate.h"
#include "decomp/symmetric_cp/hidden.h"
#include "decomp/symmetric_cp/options.h"
#include "decomp/symmetric_cp/orthogonal.h"
#include "decomp/symmetric_cp/rank.h"
#include "tensor/linalg/matrix.h"

#include <polyad/decomp/eigenpairs.h>

#include <math.h>

// The caller's vectors; or for one real term, the eigenvector of largest magnitude.
static polyad_status find_start(const pd_symmetric_problem *problem, const polyad_symmetric *a,
                                int64_t rank, pd_terms *start) {
    const polyad_symmetric_cp_options *options = problem->options;
    PD_AUTO(polyad_cp_model) term = {0};
    if (!options->start &&
        (rank > 1 || pd_is_complex(a->entries.type) || problem->core.tensor.dimension == 1))
        return POLYAD_OK;
    if (!options->start)
        PD_TRY(polyad_best_rank_one(a, &(polyad_eigenpairs_options){.seed = options->seed}, &term));
    const polyad_tensor vectors = pd_scope_copy(problem->scope, a->entries.type,
                                                options->start ? options->start : term.factors);
    *start = pd_terms_new(problem->scope, &problem->core.target, rank);
    PD_TRY(problem->scope->status);
    PD_TRY(pd_core_project(&problem->core, &vectors, &start->vectors));
    pd_terms_normalize(&problem->core.target, start);
    return POLYAD_OK;
}

// A rank is chosen without the ridge, which then only moves the terms.
static polyad_status decide(pd_symmetric_problem *problem, const polyad_symmetric *a, int64_t rank,
                            pd_rank_decision *decision) {
    const double error = problem->options->relative_error;
    if (error > 0) {
        decision->choice = POLYAD_RANK_BY_ERROR;
        return pd_fit_to_error(problem, error, rank ? rank : PD_MOST_TERMS, &decision->found);
    }
    if (rank == 0) {
        PD_TRY(pd_estimate_rank(problem, decision));
        return problem->reveals ? pd_reveal_terms(problem, decision) : POLYAD_OK;
    }
    pd_terms start = {0};
    problem->ridge = problem->options->ridge;
    PD_TRY(find_start(problem, a, rank, &start));
    return pd_fit_given_rank(problem, rank, start.weights ? &start : NULL, &decision->found);
}

static polyad_status fit_free(pd_symmetric_problem *problem, const polyad_symmetric *a,
                              int64_t rank, double epsilon, pd_symmetric_outcome *outcome) {
    pd_rank_decision decision = {0};
    pd_symmetric_fit *found = &decision.found;
    PD_TRY(pd_symmetric_problem_start(problem, a, epsilon));
    PD_TRY(decide(problem, a, rank, &decision));
    const bool is_unfinished = found->fit.restarts.convergence.stop == POLYAD_STALLED ||
                               problem->ridge != problem->options->ridge;
    problem->ridge = problem->options->ridge;
    if (is_unfinished && !decision.errors)
        PD_TRY(pd_finish_fit(problem, found));
    outcome->fit = found->fit;
    outcome->choice = decision.choice;
    outcome->spectrum = found->spectrum;
    outcome->errors = decision.errors;
    outcome->has_doubtful_rank = decision.is_doubtful;
    if (decision.choice == POLYAD_RANK_BY_ERROR)
        outcome->wanted_error =
            hypot(fmax(problem->options->relative_error, problem->exact), problem->outside);
    outcome->may_miss_exact = found->may_be_exact && decision.choice == POLYAD_RANK_GIVEN &&
                              problem->ridge == 0 && !pd_fit_ends_search(found, problem->exact);
    outcome->fit.terms.error = hypot(found->fit.terms.error, problem->outside);
    outcome->fit.terms.vectors =
        pd_scope_matrix(problem->scope, a->entries.type, a->dimension, pd_fit_terms(found));
    PD_TRY(problem->scope->status);
    PD_TRY(pd_fit_is_ambiguous(problem, found, &outcome->is_ambiguous));
    return pd_core_expand(&problem->core, &found->fit.terms.vectors, &outcome->fit.terms.vectors);
}

// One term of weight 0.
static polyad_status fit_zeros(pd_scope *scope, const polyad_symmetric *a,
                               pd_symmetric_outcome *outcome) {
    const pd_cp_target shape = {.type = a->entries.type, .factors = 1, .extent = {a->dimension}};
    outcome->fit = (pd_cp_fit){
        .terms = pd_terms_new(scope, &shape, 1), .restarts.starts_at_best = 1, .starts = 1};
    PD_TRY(scope->status);
    pd_fill(0, &outcome->fit.terms.vectors);
    outcome->fit.terms.error = 0;
    outcome->choice = outcome->rank ? POLYAD_RANK_GIVEN : POLYAD_RANK_EXACT;
    outcome->spectrum = pd_vector_view(POLYAD_F64, outcome->fit.terms.weights, 1);
    return POLYAD_OK;
}

polyad_status pd_symmetric_cp(const polyad_symmetric *a, int64_t rank,
                              const polyad_symmetric_cp_options *options, bool reveals,
                              polyad_cp_model *model) {
    const polyad_symmetric_cp_options settings =
        options ? *options : (polyad_symmetric_cp_options){0};
    PD_REQUIRE_POINTER(model);
    PD_AUTO(pd_scope) scope = {0};
    pd_symmetric_input input;
    pd_symmetric_problem problem = {.scope = &scope, .options = &settings, .reveals = reveals};
    PD_TRY(pd_symmetric_input_of(&scope, a, 2, true, &input));
    const polyad_type type = a->entries.type;
    PD_TRY(pd_take_symmetric_cp_options(&settings, type, a->dimension, &rank, &problem.monitor));
    PD_REQUIRE(!settings.orthogonal || a->order == 2 || !pd_is_complex(type),
               "an orthogonal fit takes real tensors, not %s", polyad_type_name(type));
    pd_symmetric_outcome outcome = {.order = a->order, .rank = rank};
    if (settings.orthogonal || a->order == 2)
        PD_TRY(pd_fit_orthogonal(&scope, &input.tensor, fmax(4 * pd_epsilon(type), 1e-12),
                                 &settings, &outcome));
    else
        PD_TRY(input.unit > 0 ? fit_free(&problem, &input.tensor, rank, pd_epsilon(type), &outcome)
                              : fit_zeros(&scope, &input.tensor, &outcome));
    outcome.rank = settings.relative_error > 0 ? 0 : rank;
    return pd_symmetric_model_of(&outcome, input.unit, type, model);
}

polyad_status polyad_symmetric_cp(const polyad_symmetric *a, int64_t rank,
                                  const polyad_symmetric_cp_options *options,
                                  polyad_cp_model *model) {
    return pd_symmetric_cp(a, rank, options, true, model);
}
