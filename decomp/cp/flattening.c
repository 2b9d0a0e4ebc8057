// What the squarest flattening says about a symmetric tensor's terms.
#include "decomp/canonical.h"
#include "decomp/cp/symmetric.h"
#include "tensor/linalg/lapack.h"

#include <math.h>

// At even orders the flattening is symmetric, and its eigenvalues cost less than an SVD.
static polyad_status factor_symmetric(const polyad_tensor *matrix, pd_flattening *flattening) {
    const int64_t n = flattening->count;
    PD_AUTO(pd_scope) scope = {0};
    double *values = pd_scope_array(&scope, n, sizeof *values);
    int64_t *order = pd_scope_array(&scope, n, sizeof *order);
    PD_TRY(scope.status);
    PD_TRY(pd_eigh(matrix, values, matrix));
    for (int64_t i = 0; i < n; i++)
        flattening->values[i] = fabs(values[i]);
    pd_order_falling(n, flattening->values, order);
    for (int64_t i = 0; i < n; i++)
        flattening->values[i] = values[order[i]];
    pd_arrange_columns(matrix, order, NULL, &flattening->left);
    flattening->right = flattening->left;
    return POLYAD_OK;
}

polyad_status pd_flattening_factor(pd_scope *scope, const polyad_symmetric *a, double epsilon,
                                   pd_flattening *flattening) {
    PD_AUTO(polyad_tensor) matrix = {0};
    PD_TRY(polyad_symmetric_flatten(a, &matrix));
    const int64_t count = matrix.extent[1];
    const bool is_odd = a->order % 2;
    *flattening =
        (pd_flattening){.order = a->order,
                        .dimension = a->dimension,
                        .left = pd_scope_matrix(scope, POLYAD_F64, matrix.extent[0], count),
                        .right = pd_scope_matrix(scope, POLYAD_F64, is_odd ? count : 0, count),
                        .values = pd_scope_array(scope, count, sizeof(double)),
                        .count = count};
    PD_TRY(scope->status);
    const polyad_tensor right = pd_transposed(&flattening->right);
    PD_TRY(is_odd ? pd_svd(&matrix, &flattening->left, flattening->values, &right)
                  : factor_symmetric(&matrix, flattening));
    const double rounding = fmax(4 * epsilon, 1e-13);
    for (int64_t i = 0; i < count; i++)
        flattening->above_rounding += fabs(flattening->values[i]) > rounding;
    return POLYAD_OK;
}

// Under noise the terms end at the last clear gap. Among the smallest values of a random matrix
// wide gaps are common, so there it has to be wider.
polyad_status pd_flattening_rank(const pd_flattening *flattening, int64_t *rank) {
    *rank = pd_max(flattening->above_rounding, 1);
    if (flattening->above_rounding < flattening->count || flattening->count == 1)
        return POLYAD_OK;
    for (int64_t r = flattening->count - 1; r > 0; r--) {
        const double chance_gap = pow(1000, 1 / (double)(flattening->count - r));
        if (fabs(flattening->values[r - 1]) > fmax(2, chance_gap) * fabs(flattening->values[r])) {
            *rank = r;
            return POLYAD_OK;
        }
    }
    if (flattening->order % 2) // a tall flattening of full rank can still determine its terms
        return POLYAD_OK;
    return PD_FAIL(POLYAD_ERROR_DATA,
                   "the rank cannot be estimated, since the flattening's %" PRId64
                   " eigenvalues show no gap; give one",
                   flattening->count);
}

int64_t pd_flattening_capacity(const pd_flattening *flattening) {
    return pd_max(flattening->dimension,
                  pd_min(flattening->count, flattening->left.extent[0] - flattening->dimension));
}
