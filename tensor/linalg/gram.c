#include "tensor/linalg/gram.h"

#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <math.h>

enum {
    FEWEST_TALL_ROWS = 256,
    PART_ROWS = 2048
};

static const double SHIFT = 1e-14; // of the largest eigenvalue; it keeps the whitener finite

static void take_roots(int64_t count, double shift, double *values) {
    for (int64_t i = 0; i < count; i++)
        values[i] = sqrt(fmax(values[i], 0) + shift);
}

static bool is_resolved(int64_t count, const double *eigenvalues) {
    return eigenvalues[count - 1] * PD_WIDEST_GRAM_SPREAD >= eigenvalues[0];
}

// Two passes, as in SVQB (Stathopoulos and Wu 2002) and CholeskyQR2 (Fukaya et al. 2014):
//     gram = V L V',  rough = V (L + shift)^(1/2),  whitener = rough^-1,
//     second = (whitener X)(whitener X)' = U M U',  root = rough U M^(1/2).
static polyad_status refine_root(double *values, const polyad_tensor *vectors,
                                 pd_gram_measure *measure, const void *context,
                                 const polyad_tensor *root) {
    const int64_t n = vectors->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor whitener = pd_scope_matrix(&scope, root->type, n, n);
    const polyad_tensor second = pd_scope_matrix(&scope, root->type, n, n);
    PD_TRY(scope.status);
    take_roots(n, SHIFT * values[0], values);
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            pd_set_entry(&whitener, i, j, conj(pd_entry(vectors, j, i)) / values[i]);
    pd_scale_mode(vectors, 1, values, vectors);
    PD_TRY(measure(context, &whitener, &second));
    PD_TRY(pd_eigh(&second, values, &second));
    take_roots(n, 0, values);
    pd_scale_mode(&second, 1, values, &second);
    return pd_matmul(vectors, &second, root);
}

polyad_status pd_gram_root(const polyad_tensor *gram, pd_gram_measure *measure, const void *context,
                           const polyad_tensor *root) {
    const int64_t n = gram->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor vectors = pd_scope_matrix(&scope, root->type, n, n);
    double *values = pd_scope_array(&scope, n, sizeof *values);
    PD_TRY(scope.status);
    PD_TRY(pd_eigh(gram, values, &vectors));
    if (!is_resolved(n, values))
        return refine_root(values, &vectors, measure, context, root);
    take_roots(n, 0, values);
    pd_scale_mode(&vectors, 1, values, root);
    return POLYAD_OK;
}

static polyad_status measure_columns(const void *context, const polyad_tensor *whitener,
                                     const polyad_tensor *gram) {
    const polyad_tensor *a = context;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor part =
        pd_scope_matrix(&scope, a->type, pd_min(a->extent[0], PART_ROWS), a->extent[1]);
    PD_TRY(scope.status);
    pd_fill(0, gram);
    for (int64_t first = 0; first < a->extent[0]; first += PART_ROWS) {
        const polyad_tensor rows = pd_range(a, 0, first, pd_min(PART_ROWS, a->extent[0] - first));
        const polyad_tensor white = pd_range(&part, 0, 0, rows.extent[0]);
        const polyad_tensor columns = pd_transposed(&white);
        PD_TRY(pd_matmul_adjoint(&rows, whitener, &white));
        PD_TRY(pd_matmul_with(PD_CONJUGATE_A | PD_ACCUMULATE, &columns, &white, gram));
    }
    return POLYAD_OK;
}

// a' a = root root', so a has the singular values and right vectors of root'.
polyad_status pd_tall_svd(const polyad_tensor *a, double *values, const polyad_tensor *right) {
    const int64_t n = a->extent[1];
    if (a->extent[0] < FEWEST_TALL_ROWS)
        return pd_svd(a, NULL, values, right);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor vectors = pd_scope_matrix(&scope, a->type, n, n);
    const polyad_tensor root = pd_scope_matrix(&scope, a->type, n, n);
    const polyad_tensor adjoint = pd_transposed(&root);
    double *squares = pd_scope_array(&scope, n, sizeof *squares);
    PD_TRY(scope.status);
    PD_TRY(pd_adjoint_matmul(a, a, &root));
    // A matrix that has no Cholesky factor is far from resolved.
    pd_copy(&root, &vectors);
    if (a->extent[0] < 4 * n && !pd_cholesky(&vectors))
        return pd_svd(a, NULL, values, right);
    PD_TRY(pd_eigh(&root, squares, &vectors));
    if (is_resolved(n, squares)) {
        const polyad_tensor rows = pd_transposed(&vectors);
        for (int64_t i = 0; i < n; i++)
            values[i] = sqrt(fmax(squares[i], 0));
        if (right)
            pd_map_tensors(PD_CONJUGATE, 0, &rows, 0, NULL, right);
        return POLYAD_OK;
    }
    PD_TRY(refine_root(squares, &vectors, measure_columns, a, &root));
    pd_map_tensors(PD_CONJUGATE, 0, &root, 0, NULL, &root);
    return pd_svd(&adjoint, NULL, values, right);
}

// left = a right' / values. Rounding leaves a little of the strong vectors in the weak ones, which
// a step of Gram-Schmidt takes out; to first order that is left (1 - upper half of left' left - 1).
polyad_status pd_left_vectors(const polyad_tensor *a, const double *values,
                              const polyad_tensor *right, const polyad_tensor *left) {
    const int64_t count = left->extent[1];
    if (count == 0)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    const bool is_accurate = pow(values[0] / values[count - 1], 2) <= PD_WIDEST_GRAM_SPREAD;
    const polyad_tensor rough =
        is_accurate ? pd_view(left) : pd_scope_matrix(&scope, a->type, a->extent[0], count);
    const polyad_tensor weights = pd_scope_matrix(&scope, a->type, count, a->extent[1]);
    const polyad_tensor step = pd_scope_matrix(&scope, a->type, count, count);
    PD_TRY(scope.status);
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < a->extent[1]; j++)
            pd_set_entry(&weights, i, j, pd_entry(right, i, j) / values[i]);
    PD_TRY(pd_matmul_adjoint(a, &weights, &rough));
    if (is_accurate)
        return POLYAD_OK;
    PD_TRY(pd_adjoint_matmul(&rough, &rough, &step));
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < count; j++)
            pd_set_entry(&step, i, j,
                         i == j ? 1 / sqrt(creal(pd_entry(&step, i, i)))
                                : -pd_entry(&step, i, j) * (i < j));
    return pd_matmul(&rough, &step, left);
}
