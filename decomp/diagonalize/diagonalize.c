// Runs the starts, and reads the result off the best.
#include "decomp/canonical.h"

#include "decomp/congruence/congruence.h"
#include "decomp/diagonalize/stack.h"
#include "decomp/notes.h"
#include "decomp/solvers/restarts.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <polyad/decomp/cp.h>

#include <math.h>

enum {
    DEFAULT_ITERATIONS = 5000
};

static const double DEFAULT_TOLERANCE = 1e-7;

// In double precision.
typedef struct {
    polyad_tensor rotation, diagonals;
    double *strengths; // each row's share of the criterion
} optimum;

static double off_diagonal_squares(const pd_stack *stack) {
    double sum = 0;
    for (int64_t e = 0; e < stack->entries.extent[0]; e++) {
        const double *row = pd_at(&stack->entries, e, 0);
        const int64_t count = stack->entries.extent[1];
        if (stack->multiplicities[e] > 1)
            sum += stack->multiplicities[e] *
                   (count == 1 ? *row * *row : pd_real_dot(count, row, row));
    }
    return sum;
}

// `off` is the norm off the diagonals.
static void read_optimum(const pd_stack *stack, double off, const optimum *found,
                         polyad_diagonalization *result) {
    pd_stack_read_rotation(stack, &found->rotation);
    pd_stack_read_diagonals(stack, &found->diagonals);
    for (int64_t i = 0; i < stack->dimension; i++) {
        const polyad_tensor column = pd_select(&found->diagonals, 1, i);
        found->strengths[i] = pd_norm(&column);
    }
    const double on = pd_norm(&found->diagonals);

    result->criterion = on * on;
    result->relative_error = off > 0 ? off / hypot(on, off) : 0;
    result->off_diagonal = pow(result->relative_error, 2);
}

// Sweeps from the identity take far longer than its eigenvectors do.
static bool is_one_large_matrix(const pd_stack_input *input) {
    return input->packed && input->packed->order == 2 && input->count == 1 &&
           input->packed->dimension > 16;
}

static polyad_status eigenvector_rows(const polyad_symmetric *matrix,
                                      const polyad_tensor *rotation) {
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(polyad_tensor) unpacked = {0};
    double *values = pd_scope_array(&scope, matrix->dimension, sizeof *values);
    PD_TRY(scope.status);
    PD_TRY(polyad_symmetric_unpack(matrix, &unpacked));
    const polyad_tensor dense =
        unpacked.order == 2 ? pd_view(&unpacked) : pd_select(&unpacked, 0, 0);
    // In rising order, as LAPACK finds them, a multiple of the identity keeps its axes.
    polyad_tensor columns = pd_transposed(rotation);
    PD_TRY(polyad_slice(&columns, 1, matrix->dimension - 1, matrix->dimension, -1, &columns));
    return pd_eigh(&dense, values, &columns);
}

static polyad_status choose_start(const pd_stack_input *input,
                                  const polyad_diagonalize_options *options, int64_t start,
                                  const polyad_tensor *rotation) {
    if (start == 0 && !options->start)
        return eigenvector_rows(input->packed, rotation);
    if (start > 0)
        pd_random_normal(pd_random_stream(options->seed, (uint64_t)start), rotation);
    else
        pd_copy(options->start, rotation);
    return pd_orthonormalize(rotation, rotation);
}

static polyad_status run_starts(const pd_stack_input *input,
                                const polyad_diagonalize_options *options, pd_stack *stack,
                                const optimum *best, polyad_diagonalization *result) {
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor rotation =
        pd_scope_matrix(&scope, best->rotation.type, stack->dimension, stack->dimension);
    PD_TRY(scope.status);
    pd_restarts restarts = {0};
    int64_t starts = pd_max(options->starts, 1);
    for (int64_t start = 0; start < starts && pd_restarts_continue(&restarts, -INFINITY); start++) {
        const bool is_near = start == 0 && (options->start || is_one_large_matrix(input));
        const bool is_turned = start > 0 || is_near;
        pd_monitor monitor;
        PD_TRY(
            pd_monitor_start(&options->control, DEFAULT_TOLERANCE, DEFAULT_ITERATIONS, &monitor));
        if (is_turned)
            PD_TRY(choose_start(input, options, start, &rotation));
        PD_TRY(pd_stack_load(input, options->weights, is_turned ? &rotation : NULL, stack));
        PD_TRY(pd_stack_diagonalize(stack, options->route, is_near, &monitor));
        // The norm off the diagonals has more digits than the criterion.
        const double left = sqrt(off_diagonal_squares(stack)) * stack->norm;
        const double slack =
            fmax(1e-9, pow(100 * monitor.control.tolerance, 2)) * left + 1e-12 * stack->norm;
        if (pd_restarts_record(&restarts, left, slack, monitor.convergence))
            read_optimum(stack, left, best, result);
        // With nothing on the diagonals it may take more than a pair's rotation to gain.
        if (start == 0 && result->off_diagonal > 1 - 1e-9)
            starts = pd_max(starts, 2);
    }
    result->starts_at_best = restarts.starts_at_best;
    result->convergence = restarts.convergence;
    result->convergence.residual = fmin(restarts.convergence.residual, M_PI / 4);
    if (options->weights) { // the diagonals themselves are not weighted
        PD_TRY(pd_stack_load(input, NULL, &best->rotation, stack));
        pd_stack_read_diagonals(stack, &best->diagonals);
    }
    return POLYAD_OK;
}

static polyad_status arrange(const optimum *best, polyad_type type,
                             polyad_diagonalization *result) {
    const int64_t n = best->rotation.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    int64_t *order = pd_scope_array(&scope, n, sizeof *order);
    pd_scalar *phases = pd_scope_array(&scope, n, sizeof *phases);
    PD_TRY(scope.status);
    PD_TRY(pd_tensor_new(type, 2, best->rotation.extent, &result->rotation));
    PD_TRY(pd_tensor_new(type, 2, best->diagonals.extent, &result->diagonals));
    pd_order_falling(n, best->strengths, order);
    for (int64_t i = 0; i < n; i++) {
        const polyad_tensor row = pd_select(&best->rotation, 0, order[i]);
        phases[i] = pd_canonical_phase(&row);
    }
    const polyad_tensor vectors = pd_transposed(&best->rotation);
    const polyad_tensor arranged = pd_transposed(&result->rotation);
    pd_arrange_columns(&vectors, order, phases, &arranged);
    pd_arrange_columns(&best->diagonals, order, result->order % 2 ? phases : NULL,
                       &result->diagonals);
    return POLYAD_OK;
}

static polyad_status check_start(const polyad_tensor *start, bool is_complex, int64_t n) {
    PD_TRY(pd_check_like("the start", start, start->type, 2, (int64_t[]){n, n}));
    PD_REQUIRE(is_complex || !pd_is_complex(start->type),
               "a real stack cannot start from a complex rotation");
    PD_TRY(pd_check_finite("start", start));
    PD_AUTO(pd_scope) scope = {0};
    double *values = pd_scope_array(&scope, n, sizeof *values);
    PD_TRY(scope.status);
    PD_TRY(pd_svd(start, NULL, values, NULL));
    PD_REQUIRE(values[0] < 1.01 && values[n - 1] > 0.99,
               "the start is no rotation: its singular values run from %.3g to %.3g", values[n - 1],
               values[0]);
    return POLYAD_OK;
}

static polyad_status diagonalize_freely(const pd_stack_input *input,
                                        polyad_diagonalize_options options,
                                        polyad_diagonalization *result) {
    PD_REQUIRE(options.route != POLYAD_ROUTE_JACOBI,
               "Jacobi rotations cannot give a non-orthogonal diagonalization");
    PD_TRY(pd_check_control(&options.control));
    options.control =
        pd_control_with_defaults(&options.control, DEFAULT_TOLERANCE, DEFAULT_ITERATIONS);
    if (input->matrices)
        return pd_diagonalize_by_congruence(input->matrices, &options, result);
    PD_REQUIRE(input->packed->order == 2,
               "a non-orthogonal diagonalization takes matrices, not tensors of order %d",
               input->packed->order);
    PD_AUTO(polyad_tensor) dense = {0};
    PD_TRY(polyad_symmetric_unpack(input->packed, &dense));
    const polyad_tensor stack = dense.order == 2 ? pd_repeated(&dense, 0, 1) : pd_view(&dense);
    return pd_diagonalize_by_congruence(&stack, &options, result);
}

static polyad_status diagonalize(const pd_stack_input *input, const polyad_tensor *entries,
                                 const polyad_diagonalize_options *options,
                                 polyad_diagonalization *result) {
    const polyad_diagonalize_options settings =
        options ? *options : (polyad_diagonalize_options){0};
    const bool is_complex = pd_is_complex(entries->type);
    PD_REQUIRE_POINTER(result);
    PD_REQUIRE(polyad_tensor_size(entries) > 0, "the stack is empty");
    PD_REQUIRE((unsigned)settings.route <= POLYAD_ROUTE_QUASI_NEWTON, "there is no route %d",
               (int)settings.route);
    PD_REQUIRE(!is_complex || settings.non_orthogonal ||
                   settings.route != POLYAD_ROUTE_QUASI_NEWTON,
               "the quasi-Newton route takes real stacks only");
    PD_REQUIRE(settings.starts >= 0, "the number of starts is %" PRId64, settings.starts);
    for (int64_t k = 0; settings.weights && k < input->count; k++)
        PD_REQUIRE(settings.weights[k] >= 0 && isfinite(settings.weights[k]),
                   "weight %" PRId64 " is %g", k, settings.weights[k]);
    PD_TRY(pd_check_finite("stack", entries));
    if (settings.non_orthogonal)
        return diagonalize_freely(input, settings, result);
    PD_AUTO(pd_scope) scope = {0};
    pd_stack stack;
    PD_TRY(pd_stack_new(&scope, input, &stack));
    const int64_t n = stack.dimension;
    if (settings.start)
        PD_TRY(check_start(settings.start, is_complex, n));
    const polyad_type wide = pd_double_type(entries->type);
    const optimum best = {.rotation = pd_scope_matrix(&scope, wide, n, n),
                          .diagonals = pd_scope_matrix(&scope, wide, input->count, n),
                          .strengths = pd_scope_array(&scope, n, sizeof(double))};
    PD_TRY(scope.status);
    PD_AUTO(polyad_diagonalization) found = {.order = stack.order};
    PD_TRY(run_starts(input, &settings, &stack, &best, &found));
    PD_TRY(arrange(&best, entries->type, &found));
    PD_TRY(pd_note_convergence(&found.notes, &found.convergence));
    PD_HAND_OVER(found, result);
    return POLYAD_OK;
}

polyad_status polyad_diagonalize(const polyad_symmetric *stack,
                                 const polyad_diagonalize_options *options,
                                 polyad_diagonalization *result) {
    PD_TRY(pd_check_stack("stack", stack));
    PD_REQUIRE(stack->order >= 2, "tensors of order %d have no diagonal", stack->order);
    PD_REQUIRE(!pd_is_complex(stack->entries.type),
               "a packed stack must be real; polyad_joint_diagonalize takes complex matrices");
    return diagonalize(&(pd_stack_input){.packed = stack,

                                         .count = pd_stack_rows(stack).extent[0]},
                       &stack->entries, options, result);
}

polyad_status polyad_joint_diagonalize(const polyad_tensor *matrices,
                                       const polyad_diagonalize_options *options,
                                       polyad_diagonalization *result) {
    PD_TRY(pd_check_order("matrices", matrices, 3));
    PD_REQUIRE(matrices->extent[1] == matrices->extent[2],
               "the matrices must be square, but the stack is %s", PD_SHAPE(matrices));
    if (pd_is_complex(matrices->type) || (options && options->non_orthogonal))
        return diagonalize(&(pd_stack_input){.matrices = matrices, .count = matrices->extent[0]},
                           matrices, options, result);
    PD_AUTO(polyad_symmetric) stack = {0};
    PD_TRY(polyad_symmetric_pack_stack(matrices, &stack));
    return polyad_diagonalize(&stack, options, result);
}

// The stack is a CP model whose factors are the diagonals and the rotation's rows, or the
// mixing vectors.
polyad_status polyad_diagonalization_reconstruct(const polyad_diagonalization *result,
                                                 polyad_tensor *out) {
    PD_REQUIRE_POINTER(result);
    PD_TRY(pd_check_order("the rotation", &result->rotation, 2));
    PD_REQUIRE(result->order >= 2 && result->order < POLYAD_MAX_ORDER,
               "a dense stack cannot hold tensors of order %d", result->order);
    PD_AUTO(polyad_tensor) conjugate = {0};
    const bool has_mixing = result->mixing.order != 0;
    if (has_mixing)
        PD_TRY(pd_check_order("the mixing matrix", &result->mixing, 2));
    const polyad_tensor rows =
        has_mixing ? pd_transposed(&result->mixing) : pd_view(&result->rotation);
    PD_TRY(polyad_conjugate(&rows, &conjugate));
    pd_scalar one = 0;
    pd_set(conjugate.type, &one, 0, 1);
    polyad_cp_model model = {.order = result->order + 1,
                             .weights = {.data = &one,
                                         .type = conjugate.type,
                                         .order = 1,
                                         .extent = {conjugate.extent[0]}},
                             .factors = {pd_view(&result->diagonals)}};
    for (int n = 1; n <= result->order; n++)
        model.factors[n] = pd_transposed(n == 1 + has_mixing ? &conjugate : &rows);
    return polyad_cp_reconstruct(&model, out);
}

void polyad_diagonalization_free(polyad_diagonalization *result) {
    if (result) {
        polyad_tensor_free(&result->rotation);
        polyad_tensor_free(&result->diagonals);
        polyad_tensor_free(&result->mixing);
        pd_notes_free(&result->notes);
        *result = (polyad_diagonalization){0};
    }
}
