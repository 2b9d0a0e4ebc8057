#include "decomp/symmetric_cp/flattening.h"

#include "decomp/canonical.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <math.h>

enum {
    SPARE_VALUES = 8,
    POWER_STEPS = 2
};

// A real flattening of even order is symmetric, and its eigenvalues cost less than an SVD.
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

static polyad_status factor_general(const polyad_tensor *matrix, const polyad_tensor *left,
                                    double *values, const polyad_tensor *right) {
    const polyad_tensor transposed = pd_transposed(right);
    PD_TRY(pd_svd(matrix, left, values, &transposed));
    pd_map_tensors(PD_CONJUGATE, 0, right, 0, NULL, right);
    return POLYAD_OK;
}

// |F - Q Z'|, a block of rows at a time.
static polyad_status measure_rest(const polyad_tensor *matrix, const polyad_tensor *q,
                                  const polyad_tensor *z, double *rest) {
    const int64_t rows = pd_even_block(matrix->extent[0], pd_max(64, 65536 / matrix->extent[1]), 8);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor room = pd_scope_matrix(&scope, matrix->type, rows, matrix->extent[1]);
    PD_TRY(scope.status);
    *rest = 0;
    for (int64_t first = 0; first < matrix->extent[0]; first += rows) {
        const polyad_tensor part =
            pd_range(matrix, 0, first, pd_min(rows, matrix->extent[0] - first));
        const polyad_tensor basis = pd_range(q, 0, first, part.extent[0]);
        const polyad_tensor difference = pd_range(&room, 0, 0, part.extent[0]);
        PD_TRY(pd_matmul_adjoint(&basis, z, &difference));
        pd_map_tensors(PD_COMBINE, 1, &difference, -1, &part, &difference);
        *rest = hypot(*rest, pd_norm(&difference));
    }
    return POLYAD_OK;
}

// The randomized range finder (Halko, Martinsson and Tropp 2011): Q spans F times random vectors,
// and F is about Q Z' with Z = F' Q. Power steps sharpen Q if that leaves more than rounding.
static polyad_status factor_leading(const polyad_tensor *matrix, int power_steps, double rounding,
                                    pd_flattening *flattening) {
    const int64_t count = flattening->count;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor q = pd_scope_matrix(&scope, matrix->type, matrix->extent[0], count);
    const polyad_tensor z = pd_scope_matrix(&scope, matrix->type, matrix->extent[1], count);
    const polyad_tensor turn = pd_scope_matrix(&scope, matrix->type, count, count);
    PD_TRY(scope.status);
    pd_random_normal(0, &z);
    for (int step = 0; step == 0 || (step <= power_steps && flattening->rest > rounding); step++) {
        PD_TRY(pd_matmul(matrix, &z, &q));
        PD_TRY(pd_orthogonal_basis(&q, &q));
        PD_TRY(pd_adjoint_matmul(matrix, &q, &z));
        PD_TRY(measure_rest(matrix, &q, &z, &flattening->rest));
    }
    PD_TRY(factor_general(&z, &flattening->right, flattening->values, &turn));
    return pd_matmul(&q, &turn, &flattening->left);
}

static polyad_status make_room(pd_scope *scope, const polyad_tensor *matrix, int64_t count,
                               pd_flattening *flattening) {
    flattening->left = pd_scope_matrix(scope, matrix->type, matrix->extent[0], count);
    flattening->right = pd_scope_matrix(scope, matrix->type, matrix->extent[1], count);
    flattening->values = pd_scope_array(scope, count, sizeof(double));
    flattening->count = count;
    flattening->rest = 0;
    return scope->status;
}

polyad_status pd_flattening_factor(pd_scope *scope, const polyad_symmetric *a, int64_t wanted,
                                   double rounding, pd_flattening *flattening) {
    PD_AUTO(polyad_tensor) matrix = {0};
    PD_TRY(polyad_symmetric_flatten(a, &matrix));
    const int64_t size = matrix.extent[1];
    *flattening = (pd_flattening){.order = a->order, .dimension = a->dimension};
    for (int64_t count = (wanted ? wanted : a->dimension) + SPARE_VALUES; 3 * count <= size;
         count *= 3) {
        PD_TRY(make_room(scope, &matrix, count, flattening));
        PD_TRY(factor_leading(&matrix, wanted ? POWER_STEPS : 0, rounding, flattening));
        if (wanted || pd_flattening_rank(flattening, rounding) < count)
            return POLYAD_OK;
    }
    PD_TRY(make_room(scope, &matrix, size, flattening));
    return a->order % 2 || pd_is_complex(matrix.type)
               ? factor_general(&matrix, &flattening->left, flattening->values, &flattening->right)
               : factor_symmetric(&matrix, flattening);
}

double pd_flattening_tail(const pd_flattening *flattening, int64_t rank) {
    double tail = flattening->rest;
    for (int64_t i = rank; i < flattening->count; i++)
        tail = hypot(tail, flattening->values[i]);
    return tail;
}

int64_t pd_flattening_rank(const pd_flattening *flattening, double rounding) {
    int64_t rank = 0;
    while (rank < flattening->count && fabs(flattening->values[rank]) > rounding)
        rank++;
    return rank;
}

int64_t pd_flattening_capacity(int order, int64_t dimension) {
    return pd_max(dimension,
                  pd_min(pd_flattening_size(order, dimension),
                         polyad_symmetric_size(order - order / 2, dimension) - dimension));
}
