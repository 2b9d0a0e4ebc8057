// Orthogonal iteration, Q <- orth(G Q). A few steps take a fraction of LAPACK's time.
#include "decomp/tucker/rough.h"

#include "tensor/dense/random.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <math.h>

enum {
    FEWEST_ROWS = 12,
    MOST_STEPS = 6
};

static const double TOLERANCE = 1e-3;

polyad_status pd_rough_eigenvectors(const polyad_tensor *gram, int64_t judged, double *values,
                                    const polyad_tensor *vectors, bool *is_found) {
    const int64_t rows = vectors->extent[0];
    const int64_t count = vectors->extent[1];
    *is_found = false;
    if (judged >= count || rows < pd_max(count + count / 2, FEWEST_ROWS))
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor matrix = pd_scope_copy(&scope, vectors->type, gram);
    const polyad_tensor images = pd_scope_matrix(&scope, vectors->type, rows, count);
    PD_TRY(scope.status);
    pd_random_normal(0, vectors);
    PD_TRY(pd_matmul(&matrix, vectors, &images));
    for (int steps = 1; steps <= MOST_STEPS && !*is_found; steps++) {
        PD_TRY(pd_orthogonal_basis(&images, vectors));
        PD_TRY(pd_matmul(&matrix, vectors, &images));
        double least = INFINITY;
        double next = 0;
        for (int64_t j = 0; j < count; j++) {
            const polyad_tensor pair[] = {pd_select(&images, 1, j), pd_select(vectors, 1, j)};
            values[j] = creal(pd_dot(&pair[0], &pair[1]));
            least = j < judged ? fmin(least, values[j]) : least;
            next = j < judged ? 0 : fmax(next, values[j]);
        }
        if (!(least > 0) || (steps > 1 && pow(next / least, MOST_STEPS) > TOLERANCE))
            break;
        *is_found = pow(next / least, steps) <= TOLERANCE;
    }
    return POLYAD_OK;
}
