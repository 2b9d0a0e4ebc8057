// The geometry of invertible matrices.
#include "decomp/solvers/quasi_newton.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static const double LEAST_CURVATURE = 0.01;

static polyad_status add_relative_step(const polyad_tensor *direction, const polyad_tensor *w,
                                       const polyad_tensor *moved) {
    pd_copy(w, moved);
    return pd_matmul_with(PD_ACCUMULATE, direction, w, moved);
}

// The entries (i, j) and (j, i) share the block [h_ij 1; 1 h_ji], shifted until it is positive.
static void solve_pairs(const pd_point *at, double *direction) {
    const int64_t n = at->w.extent[0];
    const double *curvature = at->curvature.data;
    for (int64_t i = 0; i < n; i++) {
        direction[i * n + i] /= curvature[i * n + i] + 1;
        for (int64_t j = 0; j < i; j++) {
            double first = curvature[i * n + j];
            double second = curvature[j * n + i];
            const double lowest =
                (first + second - sqrt((first - second) * (first - second) + 4)) / 2;
            const double shift = lowest < LEAST_CURVATURE ? LEAST_CURVATURE - lowest : 0;
            first += shift;
            second += shift;
            const double x = direction[i * n + j];
            const double y = direction[j * n + i];
            direction[i * n + j] = (second * x - y) / (first * second - 1);
            direction[j * n + i] = (first * y - x) / (first * second - 1);
        }
    }
}

const pd_geometry PD_INVERTIBLE = {.step = add_relative_step, .precondition = solve_pairs};
