#include "decomp/parafac2/small_products.h"

#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    MOST_MULTIPLICATIONS = 400,
    WIDEST_INVERSE = 8
};

// Of the largest diagonal entry. Elimination loses too many digits below it.
static const double LEAST_PIVOT = 1e-8;

polyad_status pd_small_matmul(unsigned flags, const polyad_tensor *a, const polyad_tensor *b,
                              const polyad_tensor *c) {
    const int64_t rows = c->extent[0], columns = c->extent[1], depth = a->extent[1];
    if (c->type != POLYAD_F64 || rows * columns * depth > MOST_MULTIPLICATIONS)
        return pd_matmul_with(flags, a, b, c);
    // Two columns at a time, so that one sum need not wait for the other.
    for (int64_t i = 0; i < rows; i++) {
        for (int64_t j = 0; j < columns; j += 2) {
            const int64_t next = pd_min(j + 1, columns - 1);
            double sums[2] = {0};
            for (int64_t k = 0; k < depth; k++) {
                sums[0] += *pd_at(a, i, k) * *pd_at(b, k, j);
                sums[1] += *pd_at(a, i, k) * *pd_at(b, k, next);
            }
            *pd_at(c, i, j) = sums[0];
            *pd_at(c, i, next) = sums[1];
        }
    }
    return POLYAD_OK;
}

polyad_status pd_small_adjoint_matmul(const polyad_tensor *a, const polyad_tensor *b,
                                      const polyad_tensor *c) {
    const polyad_tensor transposed = pd_transposed(a);
    return pd_small_matmul(PD_CONJUGATE_A, &transposed, b, c);
}

// Gauss-Jordan. False, with `a` as it was, if that is nearly singular.
static bool by_elimination(const polyad_tensor *a) {
    const int64_t n = a->extent[0];
    double work[WIDEST_INVERSE][WIDEST_INVERSE];
    double largest = DBL_MIN / LEAST_PIVOT;
    for (int64_t i = 0; i < n; i++) {
        largest = fmax(largest, *pd_at(a, i, i));
        for (int64_t j = 0; j < n; j++)
            work[i][j] = *pd_at(a, i, j);
    }
    for (int64_t p = 0; p < n; p++) {
        if (!(work[p][p] > LEAST_PIVOT * largest))
            return false;
        const double inverse = 1 / work[p][p];
        work[p][p] = 1;
        for (int64_t j = 0; j < n; j++)
            work[p][j] *= inverse;
        for (int64_t i = 0; i < n; i++) {
            if (i == p)
                continue;
            const double factor = work[i][p];
            work[i][p] = 0;
            for (int64_t j = 0; j < n; j++)
                work[i][j] -= factor * work[p][j];
        }
    }
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            *pd_at(a, i, j) = work[i][j];
    return true;
}

polyad_status pd_small_inverse(const polyad_tensor *a) {
    if (a->extent[0] <= WIDEST_INVERSE && by_elimination(a))
        return POLYAD_OK;
    return pd_invert_positive(a, DBL_EPSILON, a);
}
