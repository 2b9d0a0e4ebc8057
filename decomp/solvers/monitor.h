// Counts a solver's iterations, reports them, and records why it stopped.
#pragma once

#include "tensor/base/status.h"

#include <polyad/decomp/iteration.h>

typedef struct {
    polyad_control control; // with the defaults filled in
    polyad_convergence convergence;
} pd_monitor;

polyad_status pd_check_control(const polyad_control *control);
polyad_control pd_control_with_defaults(const polyad_control *control, double tolerance,
                                        int64_t max_iterations);
polyad_status pd_monitor_start(const polyad_control *control, double default_tolerance,
                               int64_t default_iterations, pd_monitor *monitor);

// Reports progress, and says whether the caller wants the solver to go on.
bool pd_control_report(const polyad_control *control, int64_t iteration, double residual);

// Whether another iteration may start, given the residual so far.
bool pd_monitor_proceed(pd_monitor *monitor, double residual);

static inline bool pd_monitor_was_interrupted(const pd_monitor *monitor) {
    return monitor->convergence.stop == POLYAD_LIMIT ||
           monitor->convergence.stop == POLYAD_CANCELLED;
}

static inline void pd_monitor_stop(pd_monitor *monitor, polyad_stop stop, double residual) {
    monitor->convergence.stop = stop;
    monitor->convergence.residual = residual;
}

// Records an iteration's residual. Returns whether to go on: it is above the tolerance, and
// another iteration may start.
static inline bool pd_monitor_continue(pd_monitor *monitor, double residual) {
    if (residual > monitor->control.tolerance)
        return pd_monitor_proceed(monitor, residual);
    pd_monitor_stop(monitor, POLYAD_CONVERGED, residual);
    return false;
}
