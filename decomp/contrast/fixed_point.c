// Hyvarinen's symmetric FastICA: W <- (E[g y'] - diag(E g')) W, made orthogonal again.
#include "decomp/contrast/ascent.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

// The sine of the largest angle by which a row turns.
static double largest_turn(const polyad_tensor *rotation) {
    const int64_t n = rotation->extent[0];
    double largest = 0;
    for (int64_t i = 0; i < n; i++) {
        const double *row = pd_at(rotation, i, 0);
        largest = fmax(largest,
                       pd_real_dot(i, row, row) + pd_real_dot(n - i - 1, row + i + 1, row + i + 1));
    }
    return sqrt(largest);
}

polyad_status pd_fixed_point(pd_ascent *ascent, pd_goal goal, pd_monitor *monitor,
                             const polyad_tensor *w) {
    double residual = 1;
    for (int64_t iteration = 0; pd_monitor_proceed(monitor, residual); iteration++) {
        PD_TRY(pd_ascent_measure(ascent, w, false));
        PD_TRY(pd_orthonormalize(&ascent->excess, &ascent->excess));
        PD_TRY(pd_matmul(&ascent->excess, w, &ascent->spare));
        pd_copy(&ascent->spare, w);
        residual = largest_turn(&ascent->excess);
        if (pd_ascent_needs_precision(ascent, residual)) {
            ascent->is_rough = false;
        } else if (residual <= goal.tolerance || iteration + 1 == goal.most_iterations) {
            pd_monitor_stop(monitor, residual <= goal.tolerance ? POLYAD_CONVERGED : POLYAD_STALLED,
                            residual);
            break;
        }
    }
    return POLYAD_OK;
}
