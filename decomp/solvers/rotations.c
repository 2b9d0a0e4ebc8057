// The geometry of orthogonal matrices.
#include "decomp/solvers/quasi_newton.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

// exp(D) W by Taylor's series, on D halved until the series is short.
static polyad_status rotate(const polyad_tensor *direction, const polyad_tensor *w,
                            const polyad_tensor *moved) {
    const int64_t n = w->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor power = pd_scope_matrix(&scope, POLYAD_F64, n, n);
    polyad_tensor product = pd_scope_matrix(&scope, POLYAD_F64, n, n);
    PD_TRY(scope.status);
    double size = pd_norm(direction) / sqrt(2); // a skew matrix has its singular values in pairs
    const int halvings = size > 0.25 ? ilogb(size) + 3 : 0;
    size = ldexp(size, -halvings);
    int terms = 1;
    double neglected = size * size / 2;
    while (neglected > DBL_EPSILON / 4)
        neglected *= size / (++terms + 1);
    pd_copy(direction, &product);
    for (int term = terms; term >= 1; term--) {
        pd_scale(ldexp(1.0 / term, -halvings), &product, &power);
        for (int64_t i = 0; i < n; i++)
            *pd_at(&power, i, i) += 1;
        if (term > 1)
            PD_TRY(pd_matmul(direction, &power, &product));
    }
    for (int i = 0; i < halvings; i++) {
        PD_TRY(pd_matmul(&power, &power, &product));
        pd_copy(&product, &power);
    }
    return pd_matmul(&power, w, moved);
}

static void divide_by_curvature(const pd_point *at, double *direction) {
    const double *curvature = at->curvature.data;
    const int64_t size = polyad_tensor_size(&at->curvature);
    for (int64_t i = 0; i < size; i++)
        direction[i] /= curvature[i];
}

const pd_geometry PD_ROTATIONS = {.step = rotate, .precondition = divide_by_curvature};
