#include "decomp/congruence/search.h"

#include "decomp/congruence/criteria.h"
#include "decomp/solvers/restarts.h"
#include "tensor/dense/check.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <math.h>

static const double MOST_SKEWED_START = 100; // its condition number, in the balanced basis

// out = a^-1, or its adjoint. `out` may be `a`.
static polyad_status invert(const polyad_tensor *a, bool takes_adjoint, const polyad_tensor *out) {
    const int64_t n = a->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor identity = pd_scope_matrix(&scope, a->type, n, n);
    const polyad_tensor inverse = pd_scope_matrix(&scope, a->type, n, n);
    PD_TRY(scope.status);
    pd_set_identity(&identity);
    PD_TRY(pd_least_squares(a, &identity, &inverse));
    return takes_adjoint ? pd_adjoint_matmul(&inverse, &identity, out)
                         : pd_matmul(&inverse, &identity, out);
}

// From a diagonalizer to the criterion's W, and back.
static polyad_status exchange(const pd_balanced *stack, const polyad_tensor *w) {
    return stack->is_definite ? POLYAD_OK : invert(w, true, w);
}

// The transpose of a random real combination of the matrices. Its eigenvectors are the conjugates
// of the combination's, so they are a diagonalizer's rows as they stand.
static polyad_status draw_combination(const pd_balanced *stack, uint64_t seed,
                                      const polyad_tensor *out) {
    const int64_t count = stack->matrices.extent[0];
    const int64_t size = polyad_tensor_size(out) * (1 + pd_is_complex(out->type));
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor draws = pd_scope_matrix(&scope, POLYAD_F64, 1, count);
    const polyad_tensor sum = pd_scope_matrix(&scope, out->type, out->extent[0], out->extent[1]);
    PD_TRY(scope.status);
    pd_random_normal(seed, &draws);
    for (int64_t k = 0; stack->is_definite && k < count; k++)
        *pd_at(&draws, 0, k) *= sqrt(stack->shares[k]);
    const polyad_tensor flat = polyad_matrix_view(POLYAD_F64, stack->matrices.data, count, size);
    const polyad_tensor flat_sum = polyad_matrix_view(POLYAD_F64, sum.data, 1, size);
    const polyad_tensor transposed = pd_transposed(&sum);
    PD_TRY(pd_matmul(&draws, &flat, &flat_sum));
    pd_copy(&transposed, out);
    return POLYAD_OK;
}

// The eigenvectors of one combination solve an exact definite stack. Balancing is only rough, so
// for others those of a pencil of two compete: they are exact, but suffer more from noise.
static polyad_status start_algebraically(const pd_balanced *stack, uint64_t seed,
                                         const polyad_tensor *w) {
    const int64_t n = w->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor first = pd_scope_matrix(&scope, w->type, n, n);
    const polyad_tensor second = pd_scope_matrix(&scope, w->type, n, n);
    const polyad_tensor rival = pd_scope_matrix(&scope, w->type, n, n);
    PD_TRY(scope.status);
    const polyad_tensor columns = pd_transposed(w);
    PD_TRY(draw_combination(stack, pd_random_stream(seed, 0), &first));
    PD_TRY(pd_eigh(&first, NULL, &columns));
    if (stack->is_definite || stack->matrices.extent[0] == 1)
        return POLYAD_OK;
    const polyad_tensor rival_columns = pd_transposed(&rival);
    PD_TRY(draw_combination(stack, pd_random_stream(seed, 1), &second));
    PD_TRY(pd_least_squares(&first, &second, &rival));
    PD_TRY(pd_eigenvectors(&rival, &rival_columns));
    PD_TRY(exchange(stack, &rival));
    double loss = 0;
    double rival_loss = 0;
    PD_TRY(pd_congruence_descend(stack, NULL, w, &loss));
    PD_TRY(pd_congruence_descend(stack, NULL, &rival, &rival_loss));
    if (rival_loss < loss - 1e-12)
        pd_copy(&rival, w);
    return POLYAD_OK;
}

static polyad_status start_as_given(const pd_balanced *stack, const polyad_tensor *start,
                                    const polyad_tensor *w) {
    const int64_t rank = w->extent[0];
    PD_TRY(pd_check_order("the start", start, 2));
    PD_REQUIRE(start->extent[0] == rank && start->extent[1] == stack->back.extent[0],
               "the start is %s, but the matrices have size %" PRId64 " and joint rank %" PRId64,
               PD_SHAPE(start), stack->back.extent[0], rank);
    PD_REQUIRE(pd_is_complex(w->type) || !pd_is_complex(start->type),
               "a real stack cannot start from a complex matrix");
    PD_TRY(pd_check_finite("start", start));
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor wide = pd_scope_copy(&scope, w->type, start);
    double *values = pd_scope_array(&scope, rank, sizeof *values);
    PD_TRY(scope.status);
    const polyad_tensor columns = pd_transposed(w);
    PD_TRY(pd_matmul(&wide, &stack->back, w));
    pd_normalize_columns(&columns, values);
    PD_TRY(pd_svd(w, NULL, values, NULL));
    PD_REQUIRE(values[rank - 1] > 1e-14 * values[0], "the start is singular");
    // No solution is that skewed, and the nearest rotation is closer to one.
    return values[0] > MOST_SKEWED_START * values[rank - 1] ? pd_orthonormalize(w, w)
                                                            : exchange(stack, w);
}

polyad_status pd_congruence_search(const pd_balanced *stack,
                                   const polyad_diagonalize_options *options,
                                   const polyad_tensor *best, const polyad_tensor *inverse,
                                   polyad_diagonalization *result) {
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor w = pd_scope_matrix(&scope, best->type, best->extent[0], best->extent[1]);
    PD_TRY(scope.status);
    pd_restarts restarts = {0};
    int64_t starts = pd_max(options->starts, 1);
    for (int64_t start = 0; start < starts && pd_restarts_continue(&restarts, -INFINITY); start++) {
        pd_monitor monitor = {.control = options->control};
        if (start == 0 && options->start)
            PD_TRY(start_as_given(stack, options->start, &w));
        else
            PD_TRY(
                start_algebraically(stack, pd_random_stream(options->seed, (uint64_t)start), &w));
        double loss = 0;
        PD_TRY(pd_congruence_descend(stack, &monitor, &w, &loss));
        const double slack =
            fmax(1e-9, pow(100 * monitor.control.tolerance, 2)) * fabs(loss) + 1e-12;
        if (pd_restarts_record(&restarts, loss, slack, monitor.convergence)) {
            pd_copy(&w, best);
            result->criterion = loss;
        }
        // A symmetry of the caller's start can hold it at a saddle point, which this would show.
        if (starts == 1 && options->start && monitor.convergence.stop == POLYAD_CONVERGED) {
            PD_TRY(start_algebraically(stack, pd_random_stream(options->seed, 1), &w));
            PD_TRY(pd_congruence_descend(stack, NULL, &w, &loss));
            starts += loss < restarts.loss - slack;
        }
    }
    result->starts_at_best = restarts.starts_at_best;
    result->convergence = restarts.convergence;
    PD_TRY(exchange(stack, best));
    return invert(best, false, inverse);
}
