// Chooses between the two engines, and reads the result off the rotated stack.
#include "decomp/canonical.h"
#include "decomp/diagonalize/stack.h"
#include "tensor/linalg/matrix.h"

#include <polyad/decomp/diagonalize.h>

#include <math.h>

enum {
    DEFAULT_ITERATIONS = 5000,
    OPENING_SWEEPS = 2,
    LARGEST_JACOBI_DIMENSION = 5
};

static const double DEFAULT_TOLERANCE = 1e-7;

// Jacobi's first sweeps are the fastest way to get close, and on clean stacks it finishes in a few
// more. Whenever it slows down the quasi-Newton engine takes over for a stretch.
static bool should_ascend(const pd_stack *stack, polyad_route route, int64_t sweeps, pd_sweep last,
                          pd_sweep before) {
    if (route != POLYAD_ROUTE_AUTO)
        return route == POLYAD_ROUTE_QUASI_NEWTON;
    const bool is_slow = last.largest_angle > before.largest_angle / 5;
    const bool is_costly = last.rotations > stack->dimension;
    return stack->dimension > LARGEST_JACOBI_DIMENSION && sweeps >= OPENING_SWEEPS && is_slow &&
           (is_costly || sweeps % 8 == 0);
}

static polyad_status solve(const pd_stack *stack, polyad_route route, pd_monitor *monitor) {
    const double tolerance = monitor->control.tolerance;
    pd_sweep last = {.largest_angle = M_PI / 4};
    pd_sweep before = last;
    for (int64_t sweeps = 0;; sweeps++) {
        if (should_ascend(stack, route, sweeps, last, before))
            PD_TRY(pd_stack_ascend(
                stack, fmax(fmax(tolerance / 4, 1e-12), pow(last.largest_angle, 2) / 100),
                monitor));
        if (!pd_monitor_proceed(monitor, last.largest_angle))
            return POLYAD_OK;
        before = last;
        PD_TRY(pd_jacobi_sweep(stack, tolerance, &last));
        if (last.rotations == 0) {
            pd_monitor_stop(monitor, POLYAD_CONVERGED, last.largest_angle);
            return POLYAD_OK;
        }
    }
}

static double off_diagonal_squares(const pd_stack *stack) {
    double sum = 0;
    for (int64_t e = 0; e < stack->entries.extent[0]; e++) {
        const polyad_tensor row = pd_select(&stack->entries, 0, e);
        sum +=
            stack->multiplicities[e] > 1 ? stack->multiplicities[e] * creal(pd_dot(&row, &row)) : 0;
    }
    return sum;
}

static polyad_status read_result(const pd_stack *stack, polyad_type type,
                                 polyad_diagonalization *result) {
    const int64_t n = stack->dimension;
    const int64_t count = stack->entries.extent[1];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor diagonals = pd_scope_matrix(&scope, POLYAD_F64, count, n);
    double *strengths = pd_scope_zeros(&scope, n, sizeof *strengths);
    int64_t *order = pd_scope_array(&scope, n, sizeof *order);
    pd_scalar *signs = pd_scope_array(&scope, n, sizeof *signs);
    PD_TRY(scope.status);
    PD_TRY(pd_tensor_new(type, 2, (int64_t[]){n, n}, &result->rotation));
    PD_TRY(pd_tensor_new(type, 2, (int64_t[]){count, n}, &result->diagonals));
    double total = 0;
    for (int64_t i = 0; i < n; i++) {
        for (int64_t k = 0; k < count; k++) {
            const double entry =
                *pd_at(&stack->entries, pd_stack_diagonal_row(stack, i), k) + stack->traces[k];
            strengths[i] += entry * entry;
            *pd_at(&diagonals, k, i) = entry * stack->norm;
        }
        total += strengths[i];
    }
    const double off_diagonal = off_diagonal_squares(stack);
    result->criterion = total * stack->norm * stack->norm;
    result->off_diagonal = off_diagonal > 0 ? off_diagonal / (off_diagonal + total) : 0;

    pd_order_falling(n, strengths, order);
    for (int64_t i = 0; i < n; i++) {
        const polyad_tensor row = pd_select(&stack->rotation, 0, order[i]);
        signs[i] = pd_canonical_phase(&row);
    }
    const polyad_tensor vectors = pd_transposed(&stack->rotation);
    const polyad_tensor arranged = pd_transposed(&result->rotation);
    pd_arrange_columns(&vectors, order, signs, &arranged);
    pd_arrange_columns(&diagonals, order, NULL, &result->diagonals);
    return POLYAD_OK;
}

polyad_status polyad_diagonalize(const polyad_symmetric *stack,
                                 const polyad_diagonalize_options *options,
                                 polyad_diagonalization *result) {
    const polyad_diagonalize_options settings =
        options ? *options : (polyad_diagonalize_options){0};
    PD_REQUIRE_POINTER(result);
    PD_TRY(pd_check_stack("stack", stack));
    PD_REQUIRE(stack->order == 2 && !pd_is_complex(stack->entries.type),
               "the stack must hold real matrices");
    PD_REQUIRE((unsigned)settings.route <= POLYAD_ROUTE_QUASI_NEWTON, "there is no route %d",
               (int)settings.route);
    PD_REQUIRE(polyad_tensor_size(&stack->entries) > 0, "the stack is empty");
    PD_TRY(pd_check_finite("stack", &stack->entries));
    pd_monitor monitor;
    PD_TRY(pd_monitor_start(&settings.control, DEFAULT_TOLERANCE, DEFAULT_ITERATIONS, &monitor));
    PD_AUTO(pd_scope) scope = {0};
    pd_stack work;
    PD_TRY(pd_stack_new(&scope, stack, &work));
    PD_TRY(solve(&work, settings.route, &monitor));
    PD_AUTO(polyad_diagonalization) found = {.convergence = monitor.convergence};
    PD_TRY(read_result(&work, stack->entries.type, &found));
    PD_HAND_OVER(found, result);
    return POLYAD_OK;
}

polyad_status polyad_joint_diagonalize(const polyad_tensor *matrices,
                                       const polyad_diagonalize_options *options,
                                       polyad_diagonalization *result) {
    PD_TRY(pd_check_order("matrices", matrices, 3));
    PD_AUTO(polyad_symmetric) stack = {0};
    PD_TRY(polyad_symmetric_pack_stack(matrices, &stack));
    return polyad_diagonalize(&stack, options, result);
}

void polyad_diagonalization_free(polyad_diagonalization *result) {
    if (result) {
        polyad_tensor_free(&result->rotation);
        polyad_tensor_free(&result->diagonals);
        *result = (polyad_diagonalization){0};
    }
}
