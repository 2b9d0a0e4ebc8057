#include "ica/separation/fixed_point.h"

#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

// Makes the excess a rotation and applies it. `turn` gets the sine of the largest angle by which a
// row turns.
static polyad_status step(const polyad_tensor *excess, const polyad_tensor *spare,
                          const polyad_tensor *w, double *turn) {
    const int64_t parts = pd_parts(w->type);
    const int64_t width = parts * w->extent[0];
    PD_TRY(pd_orthonormalize(excess, excess));
    PD_TRY(pd_matmul(excess, w, spare));
    pd_copy(spare, w);
    double largest = 0;
    for (int64_t i = 0; i < width; i += parts) {
        const double *row = (const double *)excess->data + i * excess->stride[0];
        const double *rest = row + i + parts;
        largest =
            fmax(largest, pd_real_dot(i, row, row) + pd_real_dot(width - i - parts, rest, rest));
    }
    *turn = sqrt(largest);
    return POLYAD_OK;
}

static bool ends(pd_goal goal, int64_t steps, double residual, pd_monitor *monitor) {
    if (residual > goal.tolerance && steps != goal.most_iterations)
        return false;
    pd_monitor_stop(monitor, residual <= goal.tolerance ? POLYAD_CONVERGED : POLYAD_STALLED,
                    residual);
    return true;
}

polyad_status pd_fixed_point_of(pd_fixed_point_map *map, pd_outputs *outputs, pd_goal goal,
                                pd_monitor *monitor, const polyad_tensor *w) {
    double residual = 1;
    for (int64_t steps = 1; pd_monitor_proceed(monitor, residual); steps++) {
        PD_TRY(map(outputs, w));
        PD_TRY(step(&outputs->excess, &outputs->spare, w, &residual));
        if (pd_outputs_need_precision(outputs, residual))
            outputs->is_rough = false;
        else if (ends(goal, steps, residual, monitor))
            break;
    }
    return POLYAD_OK;
}

static polyad_status measure_excess(const pd_outputs *outputs, const polyad_tensor *w) {
    return pd_outputs_measure(outputs, w, true);
}

polyad_status pd_fixed_point(pd_outputs *outputs, pd_goal goal, pd_monitor *monitor,
                             const polyad_tensor *w) {
    return pd_fixed_point_of(measure_excess, outputs, goal, monitor, w);
}

polyad_status pd_complex_fixed_point(const pd_complex_outputs *outputs, pd_score score,
                                     pd_goal goal, pd_monitor *monitor, const polyad_tensor *w) {
    double residual = 1;
    for (int64_t steps = 1; pd_monitor_proceed(monitor, residual); steps++) {
        PD_TRY(pd_complex_outputs_measure(outputs, score, w));
        PD_TRY(step(&outputs->excess, outputs->spare, w, &residual));
        if (ends(goal, steps, residual, monitor))
            break;
    }
    return POLYAD_OK;
}
