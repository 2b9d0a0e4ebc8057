#include "ica/separation/fixed_point.h"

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

polyad_status pd_fixed_point(pd_outputs *outputs, pd_goal goal, pd_monitor *monitor,
                             const polyad_tensor *w) {
    double residual = 1;
    for (int64_t iteration = 0; pd_monitor_proceed(monitor, residual); iteration++) {
        PD_TRY(pd_outputs_measure(outputs, w, true));
        PD_TRY(pd_orthonormalize(&outputs->excess, &outputs->excess));
        PD_TRY(pd_matmul(&outputs->excess, w, &outputs->spare));
        pd_copy(&outputs->spare, w);
        residual = largest_turn(&outputs->excess);
        if (pd_outputs_need_precision(outputs, residual)) {
            outputs->is_rough = false;
        } else if (residual <= goal.tolerance || iteration + 1 == goal.most_iterations) {
            pd_monitor_stop(monitor, residual <= goal.tolerance ? POLYAD_CONVERGED : POLYAD_STALLED,
                            residual);
            break;
        }
    }
    return POLYAD_OK;
}
