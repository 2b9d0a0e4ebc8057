// Chooses between the two engines as the diagonalization goes on.
#include "decomp/diagonalize/stack.h"

#include <math.h>

enum {
    INITIAL_SWEEPS = 2,
    LARGEST_JACOBI_DIMENSION = 5,
    FIRST_RUN = 12,
    LATER_RUNS = 20
};

static const double ROUNDING_ANGLE = 1e-11;

// A small stack of matrices gets close fastest by Jacobi's sweeps, and if it is clean they finish
// in a few more. Whenever they slow down the quasi-Newton engine takes over for a stretch. For
// large stacks and higher orders a sweep costs too much to do more than check the end and leave
// saddles.
static bool prefers_quasi_newton(const pd_stack *stack, polyad_route route, int64_t sweeps,
                                 pd_sweep last, pd_sweep before) {
    if (route == POLYAD_ROUTE_JACOBI || last.largest_angle <= ROUNDING_ANGLE)
        return false;
    if (route == POLYAD_ROUTE_QUASI_NEWTON)
        return true;
    if (stack->is_complex || stack->dimension <= LARGEST_JACOBI_DIMENSION)
        return false;
    const bool is_costly = last.rotations > (stack->order > 2 ? 2 : stack->dimension);
    if (pd_stack_has_sketch(stack))
        return sweeps % 8 == 0 || is_costly;
    return sweeps >= INITIAL_SWEEPS && last.largest_angle > before.largest_angle / 5 &&
           (is_costly || sweeps % 8 == 0);
}

polyad_status pd_stack_diagonalize(const pd_stack *stack, polyad_route route, bool is_warm,
                                   pd_monitor *monitor) {
    const double tolerance = monitor->control.tolerance;
    pd_sweep last = {.largest_angle = M_PI / 4};
    pd_sweep before = last;
    for (int64_t sweeps = 0;; sweeps++) {
        const bool uses_quasi_newton = prefers_quasi_newton(stack, route, sweeps, last, before);
        const bool starts_from_sketch = sweeps == 0 && !is_warm && pd_stack_has_sketch(stack);
        // Turns below the tolerance are wanted only where the stack is exactly diagonal. A run
        // that has not ended after some iterations is better begun again, with new curvatures.
        const pd_goal goal = {
            .tolerance = last.largest_angle <= tolerance ? 1e-14 : fmax(tolerance / 4, 1e-14),
            .most_iterations = starts_from_sketch ? FIRST_RUN : LATER_RUNS};
        if (uses_quasi_newton)
            PD_TRY(pd_stack_quasi_newton(stack, starts_from_sketch, goal, monitor));
        if (!pd_monitor_proceed(monitor, last.largest_angle))
            return POLYAD_OK;
        before = last;
        PD_TRY(stack->order == 2
                   ? pd_sweep_matrices(stack, tolerance, &last)
                   : pd_sweep_tensors(stack, tolerance, uses_quasi_newton ? 1 : stack->dimension,
                                      &last));
        if (last.rotations == 0) {
            pd_monitor_stop(monitor, POLYAD_CONVERGED, last.largest_angle);
            return POLYAD_OK;
        }
    }
}
