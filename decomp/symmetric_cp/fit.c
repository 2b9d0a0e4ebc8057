#include "decomp/symmetric_cp/fit.h"

#include "decomp/symmetric_cp/balance.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    SPARE_DIRECTIONS = 2,
    AGREEMENT = 5,
    AGREEMENT_IF_EXACT = 12,
    MOST_STARTS = 60,
    MOST_STARTS_IF_EXACT = 200
};

static const double CLEAR_GAP = 0.3; // of a singular value to the one before

// Where the informed starts come from.
typedef struct {
    const pd_cp_target *target;
    const pd_terms *given;
    const pd_flattening *flattening;
    const pd_core *flattened;         // its tensor, if that is a compression of the target
    int64_t algebraic;                // the terms that it gives
    pd_symmetric_problem *unbalanced; // if the last of them is a fit to its balanced form
    pd_fit_request request;
    int64_t count;
} origin;

// The pencil is exact where it reaches; under noise the power method is the steadier.
static polyad_status start_from_flattening(const origin *from, bool prefers_pencil, uint64_t seed,
                                           const polyad_tensor *vectors) {
    const pd_flattening *flattening = from->flattening;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor found =
        pd_scope_matrix(&scope, vectors->type, flattening->dimension, from->algebraic);
    const polyad_tensor front = pd_range(vectors, 1, 0, from->algebraic);
    PD_TRY(scope.status);
    PD_TRY(prefers_pencil &&
                   from->algebraic <= pd_pencil_capacity(flattening->order, flattening->dimension)
               ? pd_pencil_method(flattening, seed, &found)
               : pd_subspace_power_method(flattening, seed, &found));
    return pd_core_expand(from->flattened ? from->flattened : &(pd_core){0}, &found, &front);
}

// The best of a whole search, which may take half of the budget that is left.
static polyad_status start_from_balanced(const origin *from, pd_terms *terms) {
    pd_symmetric_problem *problem = from->unbalanced;
    const pd_fit_request request = {
        .most_starts = from->request.most_starts,
        .most_steps = from->request.most_steps,
        .most_cycles = fmax(1, (problem->budget.limit - problem->budget.spent) / 2)};
    pd_symmetric_fit found;
    PD_TRY(pd_need_balanced(problem));
    problem->balanced->budget.spent = problem->budget.spent;
    PD_TRY(pd_fit_rank(problem->balanced, pd_terms_rank(terms), request, &found));
    problem->budget.spent = problem->balanced->budget.spent;
    return pd_unbalance(problem, &found.fit.terms, terms);
}

static polyad_status start(void *context, int64_t index, uint64_t seed, pd_terms *terms) {
    const origin *from = context;
    pd_terms_randomize(from->target, pd_random_stream(seed, 1), 0, terms);
    if (from->given && index == 0)
        return pd_terms_take_strongest(
            from->given, pd_min(pd_terms_rank(from->given), pd_terms_rank(terms)), terms);
    if (from->unbalanced && index == from->count - 1)
        return start_from_balanced(from, terms);
    PD_TRY(start_from_flattening(from, index == (from->given != NULL), seed, &terms->vectors));
    pd_terms_normalize(from->target, terms);
    return POLYAD_OK;
}

static pd_cp_search plan_search(pd_symmetric_problem *problem, const pd_cp_target *target) {
    return (pd_cp_search){.target = target,
                          .monitor = problem->monitor,
                          .ridge = problem->ridge,
                          .budget = &problem->budget};
}

// A start from the flattening is trusted once a second agrees. Random ones fall into local minima,
// and into the same one too, so more must agree; most of all while an exact fit may exist.
static polyad_status search(pd_symmetric_problem *problem, origin *from, pd_fit_request request,
                            const pd_symmetric_fit *found, pd_cp_fit *fit) {
    const int64_t starts = request.most_starts ? 0 : problem->options->starts;
    const bool seeks_exact = found->may_be_exact && problem->ridge == 0;
    pd_cp_search plan = plan_search(problem, from->target);
    plan.seed = pd_random_stream(problem->options->seed, problem->searches++);
    plan.start = start;
    plan.context = from;
    from->request = request;
    from->unbalanced = seeks_exact && pd_is_unbalanced(problem) ? problem : NULL;
    plan.informed = from->count = (from->given != NULL) + (from->unbalanced != NULL) +
                                  (from->algebraic ? 1 + found->is_determined : 0);
    plan.enough = problem->ridge > 0 && request.enough <= problem->exact ? 0 : request.enough;
    plan.agreement = starts                 ? 0
                     : seeks_exact          ? AGREEMENT_IF_EXACT
                     : found->is_determined ? 2
                                            : AGREEMENT;
    plan.fewest_starts = starts ? starts : request.most_starts ? 1 : 2;
    plan.most_starts = starts                ? starts
                       : request.most_starts ? request.most_starts
                       : seeks_exact         ? MOST_STARTS_IF_EXACT
                                             : MOST_STARTS;
    if (request.most_steps)
        plan.monitor.control.max_iterations =
            pd_min(request.most_steps, plan.monitor.control.max_iterations);
    problem->budget.limit =
        problem->budget.spent + (request.most_cycles > 0 ? request.most_cycles : PD_SEARCH_CYCLES);
    PD_TRY(pd_cp_search_run(&plan, fit));
    fit->is_unconfirmed &= !request.most_starts;
    return POLYAD_OK;
}

// With fewer terms than directions, they are looked for among the leading directions first.
static polyad_status fit_few_terms(pd_symmetric_problem *problem, int64_t rank,
                                   pd_fit_request request, pd_symmetric_fit *found) {
    PD_AUTO(pd_scope) scope = {0};
    pd_core smaller;
    pd_flattening flattening;
    PD_TRY(pd_compress_core(&scope, problem, rank + SPARE_DIRECTIONS, &smaller));
    PD_TRY(pd_flattening_factor(&scope, &smaller.tensor, rank, problem->rounding, &flattening));
    const polyad_tensor values = pd_vector_view(POLYAD_F64, flattening.values, flattening.count);
    found->spectrum = pd_scope_copy(problem->scope, POLYAD_F64, &values);
    PD_TRY(problem->scope->status);
    found->is_determined =
        fabs(flattening.values[rank]) < CLEAR_GAP * fabs(flattening.values[rank - 1]) &&
        problem->strengths[rank + SPARE_DIRECTIONS] < CLEAR_GAP * problem->strengths[rank - 1];
    origin from = {.target = &problem->core.target,
                   .given = request.start,
                   .flattening = &flattening,
                   .flattened = &smaller,
                   .algebraic = pd_min(rank, pd_flattening_rank(&flattening, problem->rounding))};
    if (!found->is_determined || request.start)
        return search(problem, &from, request, found, &found->fit);
    pd_cp_fit within = {.terms = pd_terms_new(problem->scope, &smaller.target, rank)};
    PD_TRY(problem->scope->status);
    from.target = &smaller.target;
    from.flattened = NULL;
    request.enough = 0;
    PD_TRY(search(problem, &from, request, found, &within));
    PD_TRY(pd_core_expand(&smaller, &within.terms.vectors, &found->fit.terms.vectors));
    within.terms.vectors = found->fit.terms.vectors;
    found->fit = within;
    return pd_finish_fit(problem, found);
}

polyad_status pd_fit_rank(pd_symmetric_problem *problem, int64_t rank, pd_fit_request request,
                          pd_symmetric_fit *found) {
    const polyad_symmetric *a = &problem->core.tensor;
    const pd_flattening *flattening = &problem->flattening;
    request.enough = fmax(request.enough, problem->exact);
    *found =
        (pd_symmetric_fit){.fit.terms = pd_terms_new(problem->scope, &problem->core.target, rank)};
    PD_TRY(problem->scope->status);
    if (rank + SPARE_DIRECTIONS < a->dimension &&
        (flattening->count <= rank || pd_flattening_is_large(problem)))
        return fit_few_terms(problem, rank, request, found);
    PD_TRY(pd_need_flattening(problem, rank));
    const int64_t spanned = pd_flattening_rank(flattening, problem->rounding);
    const int64_t capacity = pd_flattening_capacity(a->order, a->dimension);
    found->spectrum = pd_vector_view(POLYAD_F64, flattening->values, flattening->count);
    int64_t least = spanned;
    if (rank > spanned)
        PD_TRY(pd_least_exact_rank(problem, &least));
    found->may_be_exact = least <= rank;
    found->is_determined =
        rank <= pd_min(spanned, capacity) &&
        (rank == flattening->count ||
         fabs(flattening->values[rank]) < CLEAR_GAP * fabs(flattening->values[rank - 1]));
    origin from = {.target = &problem->core.target,
                   .given = request.start,
                   .flattening = flattening,
                   .algebraic = rank <= pd_min(spanned, capacity) ? rank : 0};
    return search(problem, &from, request, found, &found->fit);
}

polyad_status pd_finish_fit(pd_symmetric_problem *problem, pd_symmetric_fit *found) {
    const pd_cp_search plan = plan_search(problem, &problem->core.target);
    return pd_cp_finish(&plan, &found->fit);
}
