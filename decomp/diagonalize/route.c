// Chooses between the two engines as the diagonalization goes on.
#include "decomp/diagonalize/stack.h"

#include <math.h>

enum {
    OPENING_SWEEPS = 2,
    LARGEST_JACOBI_DIMENSION = 5
};

// For matrices, Jacobi's first sweeps are the fastest way to get close, and on clean stacks it
// finishes in a few more. Whenever it slows down the quasi-Newton engine takes over for a stretch.
// Higher orders turn too slowly for Jacobi to do more than check the end and leave saddles.
static bool should_ascend(const pd_stack *stack, polyad_route route, int64_t sweeps, pd_sweep last,
                          pd_sweep before) {
    if (route != POLYAD_ROUTE_AUTO)
        return route == POLYAD_ROUTE_QUASI_NEWTON && (sweeps == 0 || last.largest_angle > 1e-11);
    if (stack->is_complex || stack->dimension <= LARGEST_JACOBI_DIMENSION)
        return false;
    if (stack->order > 2)
        return sweeps == 0 || (last.rotations > 2 && last.largest_angle > 1e-11);
    const bool is_slow = last.largest_angle > before.largest_angle / 5;
    const bool is_costly = last.rotations > stack->dimension;
    return sweeps >= OPENING_SWEEPS && is_slow && (is_costly || sweeps % 8 == 0);
}

polyad_status pd_stack_diagonalize(const pd_stack *stack, polyad_route route, pd_monitor *monitor) {
    const double tolerance = monitor->control.tolerance;
    pd_sweep last = {.largest_angle = M_PI / 4};
    pd_sweep before = last;
    for (int64_t sweeps = 0;; sweeps++) {
        const bool ascends = should_ascend(stack, route, sweeps, last, before);
        // Turns below the tolerance are wanted only where the stack is exactly diagonal.
        const double goal = last.largest_angle <= tolerance
                                ? 1e-14
                                : fmax(tolerance / 4, pow(last.largest_angle, 2) / 100);
        if (ascends)
            PD_TRY(pd_stack_ascend(stack, fmax(goal, 1e-14), monitor));
        if (!pd_monitor_proceed(monitor, last.largest_angle))
            return POLYAD_OK;
        before = last;
        PD_TRY(stack->order == 2
                   ? pd_sweep_matrices(stack, tolerance, &last)
                   : pd_sweep_tensors(stack, tolerance, ascends ? 1 : stack->dimension, &last));
        if (last.rotations == 0) {
            pd_monitor_stop(monitor, POLYAD_CONVERGED, last.largest_angle);
            return POLYAD_OK;
        }
    }
}
