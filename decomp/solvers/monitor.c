#include "decomp/solvers/monitor.h"

const char *polyad_stop_name(polyad_stop stop) {
    static const char *const NAMES[] = {"converged", "stalled", "limit", "cancelled"};
    return (unsigned)stop <= POLYAD_CANCELLED ? NAMES[stop] : "unknown";
}

polyad_status pd_check_control(const polyad_control *control) {
    PD_REQUIRE(control->tolerance >= 0, "the tolerance must be at least 0, not %g",
               control->tolerance);
    PD_REQUIRE(control->max_iterations >= 0, "max_iterations must be at least 0, not %" PRId64,
               control->max_iterations);
    return POLYAD_OK;
}

polyad_control pd_control_with_defaults(const polyad_control *control, double tolerance,
                                        int64_t max_iterations) {
    polyad_control filled = *control;
    filled.tolerance = filled.tolerance == 0 ? tolerance : filled.tolerance;
    filled.max_iterations = filled.max_iterations == 0 ? max_iterations : filled.max_iterations;
    return filled;
}

polyad_status pd_monitor_start(const polyad_control *control, double default_tolerance,
                               int64_t default_iterations, pd_monitor *monitor) {
    PD_TRY(pd_check_control(control));
    *monitor = (pd_monitor){
        .control = pd_control_with_defaults(control, default_tolerance, default_iterations)};
    return POLYAD_OK;
}

bool pd_control_report(const polyad_control *control, int64_t iteration, double residual) {
    return pd_check_interruption() == POLYAD_OK &&
           (!control->progress || control->progress(control->context, iteration, residual));
}

bool pd_monitor_proceed(pd_monitor *monitor, double residual) {
    const polyad_control *control = &monitor->control;
    polyad_convergence *state = &monitor->convergence;
    if (pd_monitor_was_interrupted(monitor))
        return false;
    if (state->iterations >= control->max_iterations)
        pd_monitor_stop(monitor, POLYAD_LIMIT, residual);
    else if (!pd_control_report(control, state->iterations, residual))
        pd_monitor_stop(monitor, POLYAD_CANCELLED, residual);
    else
        state->iterations++;
    return !pd_monitor_was_interrupted(monitor);
}
