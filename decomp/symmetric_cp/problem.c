#include "decomp/symmetric_cp/problem.h"

#include "decomp/tucker/subspace.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

// A direction this weak is rounding that has piled up, as in a cumulant formed from moments.
static const double WEAKEST_DIRECTION = 1e-12;

polyad_status pd_symmetric_problem_start(pd_symmetric_problem *problem, const polyad_symmetric *a,
                                         double epsilon) {
    PD_AUTO(polyad_tensor) vectors = {0};
    PD_AUTO(polyad_tensor) values = {0};
    PD_TRY(pd_core_of(problem->scope, a, &problem->core));
    PD_TRY(pd_leading_subspace(&problem->core.fibres, 1, (pd_truncation){0}, &vectors, &values));
    problem->directions = pd_scope_copy(problem->scope, vectors.type, &vectors);
    const double *strengths = problem->strengths =
        pd_scope_copy(problem->scope, POLYAD_F64, &values).data;
    PD_TRY(problem->scope->status);
    int64_t kept = a->dimension;
    while (kept > 1 && strengths[kept - 1] <= fmax(epsilon, WEAKEST_DIRECTION))
        problem->outside = hypot(problem->outside, strengths[--kept]);
    problem->rounding = fmax(fmax(4 * epsilon, 1e-13), problem->outside);
    problem->exact = fmax(fmax(4 * epsilon, 1e-12), 3 * problem->outside);
    if (kept == a->dimension)
        return POLYAD_OK;
    const polyad_tensor basis = pd_range(&problem->directions, 1, 0, kept);
    PD_TRY(pd_core_within(problem->scope, a, &basis, &problem->core));
    problem->directions = pd_scope_matrix(problem->scope, vectors.type, kept, kept);
    PD_TRY(problem->scope->status);
    pd_set_identity(&problem->directions);
    return POLYAD_OK;
}

polyad_status pd_need_flattening(pd_symmetric_problem *problem, int64_t wanted) {
    const polyad_symmetric *a = &problem->core.tensor;
    const pd_flattening *known = &problem->flattening;
    const bool is_whole = known->count == pd_flattening_size(a->order, a->dimension) ||
                          pd_flattening_rank(known, problem->rounding) < known->count;
    if (is_whole || (wanted && known->count > wanted))
        return POLYAD_OK;
    return pd_flattening_factor(problem->scope, a, wanted, problem->rounding, &problem->flattening);
}

polyad_status pd_compress_core(pd_scope *scope, const pd_symmetric_problem *problem,
                               int64_t dimension, pd_core *smaller) {
    const polyad_tensor basis = pd_range(&problem->directions, 1, 0, dimension);
    return pd_core_within(scope, &problem->core.tensor, &basis, smaller);
}

int64_t pd_highest_identifiable_rank(const pd_core *core) {
    return (core->tensor.entries.extent[0] - 1) / core->tensor.dimension;
}

bool pd_flattening_is_large(const pd_symmetric_problem *problem) {
    return pd_flattening_size(problem->core.tensor.order, problem->core.tensor.dimension) > 400;
}

// Below dimension 6 the Koszul flattening tells nothing more, and above 60 it is slow.
polyad_status pd_least_exact_rank(pd_symmetric_problem *problem, int64_t *rank) {
    const polyad_symmetric *a = &problem->core.tensor;
    if (a->order == 3 && a->dimension >= 6 && a->dimension <= 60 && !problem->koszul.bound)
        PD_TRY(pd_koszul_rank_of(a, problem->rounding, &problem->koszul));
    *rank =
        pd_max(problem->koszul.bound, pd_flattening_rank(&problem->flattening, problem->rounding));
    return POLYAD_OK;
}
