// A definite stack is whitened by its mean. Any other is scaled until the sum of its squares is a
// multiple of the identity, by B_k <- G^(-1/4) B_k G^(-1/4) with G = sum_k B_k^2.
#include "decomp/congruence/balanced.h"

#include "tensor/linalg/gram.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"
#include "tensor/symmetric/symmetric.h"

#include <math.h>

enum {
    UNIT_ROUNDS = 8,
    BALANCING_ROUNDS = 20
};

static const double EVEN_ENOUGH = 1.1; // the spread of the unfolding's singular values

// Factors that give the channels like sizes. The diagonal alone would do, but for its zeros.
static polyad_status find_units(const polyad_tensor *stack, const double *roots, double *units) {
    const int64_t n = stack->extent[1];
    const int64_t parts = 1 + pd_is_complex(stack->type);
    PD_AUTO(pd_scope) scope = {0};
    double *sizes = pd_scope_zeros(&scope, parts * n * n, sizeof *sizes);
    double *sums = pd_scope_array(&scope, n, sizeof *sums);
    PD_TRY(scope.status);
    for (int64_t k = 0; k < stack->extent[0]; k++) {
        const double *a = (const double *)stack->data + k * parts * n * n;
        const double share = roots[k] / (double)stack->extent[0];
        for (int64_t e = 0; e < parts * n * n; e++)
            sizes[e] += share * fabs(a[e]);
    }
    for (int64_t e = 0; parts == 2 && e < n * n; e++)
        sizes[e] = hypot(sizes[2 * e], sizes[2 * e + 1]);
    for (int64_t i = 0; i < n; i++)
        units[i] = sizes[i * n + i] > 0 ? 1 / sqrt(sizes[i * n + i]) : 1;
    for (int round = 0; round < UNIT_ROUNDS; round++) {
        for (int64_t i = 0; i < n; i++)
            sums[i] = units[i] * pd_real_dot(n, sizes + i * n, units);
        for (int64_t i = 0; i < n; i++)
            units[i] /= sums[i] > 0 ? sqrt(sums[i]) : 1;
    }
    return POLYAD_OK;
}

// Copies a matrix's Hermitian part in these units. Gives the share of its norm that is the rest.
static double load_matrix(int64_t n, int64_t parts, const double *a, const double *units,
                          double *out) {
    double kept = 0;
    double lost = 0;
    for (int64_t part = 0; part < parts; part++) {
        const double sign = part ? -1 : 1;
        for (int64_t i = 0; i < n; i++) {
            for (int64_t j = 0; j <= i; j++) {
                const int64_t own = (i * n + j) * parts + part;
                const int64_t mirrored = (j * n + i) * parts + part;
                const double x = a[own] * units[i] * units[j] / 2;
                const double y = sign * a[mirrored] * units[i] * units[j] / 2;
                out[own] = x + y;
                out[mirrored] = sign * (x + y);
                kept += (x + y) * (x + y);
                lost += (x - y) * (x - y);
            }
        }
    }
    return lost > 0 ? sqrt(lost / (kept + lost)) : 0;
}

static polyad_status load(const polyad_tensor *stack, polyad_type given, const double *weights,
                          pd_balanced *b) {
    const int64_t count = stack->extent[0];
    const int64_t n = stack->extent[1];
    const int64_t parts = 1 + pd_is_complex(stack->type);
    PD_AUTO(pd_scope) scope = {0};
    double *roots = pd_scope_array(&scope, count, sizeof *roots);
    double *units = pd_scope_array(&scope, n, sizeof *units);
    PD_TRY(scope.status);
    double heaviest = weights ? 0 : 1;
    for (int64_t k = 0; weights && k < count; k++)
        heaviest = fmax(heaviest, weights[k]);
    PD_REQUIRE(heaviest > 0, "all weights are 0");
    for (int64_t k = 0; k < count; k++)
        roots[k] = weights ? sqrt(weights[k] / heaviest) : 1;
    PD_TRY(find_units(stack, roots, units));
    int64_t used = 0;
    double total = 0;
    for (int64_t k = 0; k < count; k++) {
        double *out = (double *)b->matrices.data + used * parts * n * n;
        const double asymmetry =
            load_matrix(n, parts, (const double *)stack->data + k * parts * n * n, units, out);
        if (asymmetry > pd_asymmetry_allowed(given))
            return PD_FAIL(POLYAD_ERROR_DATA,
                           "matrices[%" PRId64 "] is not %s, as a non-orthogonal diagonalization "
                           "needs: it is off by %.2g of its norm",
                           k, parts == 2 ? "Hermitian" : "symmetric", asymmetry);
        if (roots[k] > 0 && pd_real_dot(parts * n * n, out, out) > 0) {
            b->kept[used] = k;
            total += b->shares[used++] = roots[k] * roots[k];
        }
    }
    if (used == 0)
        return PD_FAIL(POLYAD_ERROR_DATA, "the stack is zero, so any matrix diagonalizes it");
    b->matrices.extent[0] = used;
    pd_real_combine(used, 1 / total, b->shares, 0, b->shares, b->shares);
    pd_set_identity(&b->forward);
    pd_set_identity(&b->back);
    for (int64_t i = 0; i < n; i++) {
        pd_set_entry(&b->forward, i, i, units[i]);
        pd_set_entry(&b->back, i, i, 1 / units[i]);
    }
    return POLYAD_OK;
}

// Moves to the basis of orthonormal rows, each times its factor. Both are overwritten.
static polyad_status change_basis(pd_balanced *b, const polyad_tensor *rows, double *factors) {
    const polyad_type type = rows->type;
    const int64_t rank = rows->extent[0];
    const int64_t n = b->forward.extent[1];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor forward = pd_scope_copy(&scope, type, &b->forward);
    const polyad_tensor back = pd_scope_copy(&scope, type, &b->back);
    PD_TRY(scope.status);
    b->forward = polyad_matrix_view(type, b->forward.data, rank, n);
    b->back = polyad_matrix_view(type, b->back.data, n, rank);
    PD_TRY(pd_matmul_adjoint(&back, rows, &b->back));
    pd_scale_mode(rows, 0, factors, rows);
    for (int64_t i = 0; i < rank; i++)
        factors[i] = 1 / factors[i];
    pd_scale_mode(&b->back, 1, factors, &b->back);
    PD_TRY(pd_matmul(rows, &forward, &b->forward));
    const polyad_tensor before = b->matrices;
    b->matrices = pd_stack_at(type, before.data, before.extent[0], rank, rank);
    return pd_congruence(&before, rows, b->spare, &b->matrices);
}

// Whether each matrix is definite, of either sign, by more than rounding could make it. If so,
// `factors` gives each a mean eigenvalue of 1.
static bool is_definite(const pd_balanced *b, double rounding, double *factors) {
    const int64_t n = b->matrices.extent[1];
    const polyad_tensor work = polyad_matrix_view(b->matrices.type, b->spare, n, n);
    for (int64_t k = 0; k < b->matrices.extent[0]; k++) {
        const polyad_tensor a = pd_select(&b->matrices, 0, k);
        double trace = 0;
        for (int64_t i = 0; i < n; i++)
            trace += creal(pd_entry(&a, i, i));
        factors[k] = (double)n / trace;
        if (!isfinite(factors[k]))
            return false;
        pd_scale(factors[k], &a, &work);
        for (int64_t i = 0; i < n; i++)
            pd_set_entry(&work, i, i, pd_entry(&work, i, i) - rounding * sqrt((double)n));
        if (!pd_cholesky(&work))
            return false;
    }
    return true;
}

static polyad_status whiten_if_definite(pd_balanced *b, double rounding) {
    const int64_t count = b->matrices.extent[0];
    const int64_t n = b->matrices.extent[1];
    const int64_t size = n * n * (1 + pd_is_complex(b->matrices.type));
    PD_AUTO(pd_scope) scope = {0};
    double *factors = pd_scope_array(&scope, pd_max(count, n), sizeof *factors);
    const polyad_tensor mean = pd_scope_matrix(&scope, b->matrices.type, n, n);
    const polyad_tensor vectors = pd_scope_matrix(&scope, b->matrices.type, n, n);
    PD_TRY(scope.status);
    b->is_definite = is_definite(b, rounding, factors);
    if (!b->is_definite)
        return POLYAD_OK;
    pd_scale_mode(&b->matrices, 0, factors, &b->matrices);
    pd_fill(0, &mean);
    for (int64_t k = 0; k < count; k++)
        pd_real_combine(size, 1, mean.data, b->shares[k], (double *)b->matrices.data + k * size,
                        mean.data);
    // The eigenvectors of the transpose are the conjugates, which the rows must hold.
    const polyad_tensor transposed = pd_transposed(&mean);
    const polyad_tensor columns = pd_transposed(&vectors);
    PD_TRY(pd_eigh(&transposed, factors, &columns));
    for (int64_t i = 0; i < n; i++)
        factors[i] = 1 / sqrt(fmax(factors[i], rounding));
    return change_basis(b, &vectors, factors);
}

// Drops the directions in which all matrices hold only rounding. Unlike sizes must not hide any.
static polyad_status drop_null_space(pd_balanced *b, double rounding) {
    const int64_t count = b->matrices.extent[0];
    const int64_t n = b->matrices.extent[1];
    PD_AUTO(pd_scope) scope = {0};
    double *values = pd_scope_array(&scope, pd_max(count, n), sizeof *values);
    polyad_tensor right = pd_scope_matrix(&scope, b->matrices.type, n, n);
    PD_TRY(scope.status);
    for (int64_t k = 0; k < count; k++) {
        const polyad_tensor a = pd_select(&b->matrices, 0, k);
        values[k] = 1 / pd_norm(&a);
    }
    const polyad_tensor alike = pd_stack_at(right.type, b->spare, count, n, n);
    const polyad_tensor rows = pd_all_rows(&alike);
    pd_scale_mode(&b->matrices, 0, values, &alike);
    PD_TRY(pd_tall_svd(&rows, values, &right));
    while (values[right.extent[0] - 1] <= rounding * values[0])
        right.extent[0]--;
    for (int64_t i = 0; i < n; i++)
        values[i] = 1;
    return right.extent[0] < n ? change_basis(b, &right, values) : POLYAD_OK;
}

static polyad_status even_out(pd_balanced *b) {
    const int64_t count = b->matrices.extent[0];
    const int64_t n = b->matrices.extent[1];
    PD_AUTO(pd_scope) scope = {0};
    double *values = pd_scope_array(&scope, pd_max(count, n), sizeof *values);
    const polyad_tensor right = pd_scope_matrix(&scope, b->matrices.type, n, n);
    PD_TRY(scope.status);
    for (int64_t k = 0; k < count; k++)
        values[k] = sqrt(b->shares[k]);
    pd_scale_mode(&b->matrices, 0, values, &b->matrices);
    const polyad_tensor rows = pd_all_rows(&b->matrices);
    for (int round = 0; round < BALANCING_ROUNDS; round++) {
        PD_TRY(pd_tall_svd(&rows, values, &right));
        const double largest = values[0];
        if (largest < EVEN_ENOUGH * values[n - 1])
            break;
        for (int64_t i = 0; i < n; i++)
            values[i] = 1 / sqrt(fmax(values[i], DBL_EPSILON * largest));
        PD_TRY(change_basis(b, &right, values));
    }
    pd_scale(1 / pd_norm(&rows), &rows, &rows);
    return POLYAD_OK;
}

polyad_status pd_balance_stack(pd_scope *scope, const polyad_tensor *stack, polyad_type given,
                               const double *weights, pd_balanced *balanced) {
    const polyad_type type = stack->type;
    const int64_t count = stack->extent[0];
    const int64_t n = stack->extent[1];
    *balanced = (pd_balanced){
        .matrices = pd_stack_at(type, pd_scope_matrix(scope, type, count * n, n).data, count, n, n),
        .forward = pd_scope_matrix(scope, type, n, n),
        .back = pd_scope_matrix(scope, type, n, n),
        .is_definite = false,
        .kept = pd_scope_array(scope, count, sizeof(int64_t)),
        .shares = pd_scope_array(scope, count, sizeof(double)),
        .spare = pd_scope_matrix(scope, type, count * n, n).data};
    PD_TRY(scope->status);
    // Single precision has no digits to spare, and our own arithmetic adds nothing to its rounding.
    const double rounding = (pd_is_single(given) ? 2 : 30) * pd_epsilon(given);
    PD_TRY(load(stack, given, weights, balanced));
    PD_TRY(whiten_if_definite(balanced, rounding));
    if (balanced->is_definite)
        return POLYAD_OK;
    PD_TRY(drop_null_space(balanced, rounding));
    if (balanced->matrices.extent[1] < n)
        PD_TRY(whiten_if_definite(balanced, rounding));
    return balanced->is_definite ? POLYAD_OK : even_out(balanced);
}
