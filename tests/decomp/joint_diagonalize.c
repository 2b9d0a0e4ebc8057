#include "tests/support/support.h"

SUITE(joint_diagonalize);

static const polyad_route ROUTES[] = {POLYAD_ROUTE_AUTO, POLYAD_ROUTE_JACOBI,
                                      POLYAD_ROUTE_QUASI_NEWTON};

// Matrices Q D Q' plus symmetric noise.
static polyad_tensor *commuting(int64_t count, const polyad_tensor *q, double noise) {
    const int64_t n = q->extent[0];
    const polyad_tensor *stack = zeros(POLYAD_F64, SHAPE(count, n, n));
    EACH_INDEX (i, stack) {
        const double value = i[1] == i[2] ? normal() : noise * normal();
        put(stack, i, value);
        put(stack, (int64_t[]){i[0], i[2], i[1]}, value);
    }
    return times_mode(times_mode(stack, q, 1), q, 2);
}

static double squared_diagonals(const polyad_tensor *stack) {
    double sum = 0;
    EACH_INDEX (i, stack)
        sum += i[1] == i[2] ? pow(creal(get(stack, i)), 2) : 0;
    return sum;
}

static void check_exact_stacks(void) {
    for (int trial = 0; trial < 18; trial++) {
        const int64_t n = 1 + below(30);
        const polyad_tensor *q = orthonormal(POLYAD_F64, n, n);
        polyad_diagonalization result;
        OK(polyad_joint_diagonalize(commuting(1 + below(12), q, 0),
                                    &(polyad_diagonalize_options){.route = ROUTES[trial % 3]},
                                    &result));
        CHECK(result.convergence.stop == POLYAD_CONVERGED);
        NEAR(crosstalk(product(&result.rotation, q)), 0, 1e-10);
        NEAR(result.off_diagonal, 0, 1e-24);
        polyad_diagonalization_free(&result);
    }
}

Test(joint_diagonalize, recovers_a_planted_basis) {
    under_each_kernel_set(check_exact_stacks);
}

Test(joint_diagonalize, ends_where_no_pair_rotation_improves) {
    enum {
        N = 7
    };
    const polyad_tensor *stack = commuting(9, orthonormal(POLYAD_F64, N, N), 0.8);
    for (int route = 0; route < 3; route++) {
        polyad_diagonalization result;
        OK(polyad_joint_diagonalize(stack, &(polyad_diagonalize_options){.route = ROUTES[route]},
                                    &result));
        SAME(product(&result.rotation, adjoint(&result.rotation)), identity(N), 1e-13);
        const polyad_tensor *turned =
            times_mode(times_mode(stack, &result.rotation, 1), &result.rotation, 2);
        NEAR(result.criterion, squared_diagonals(turned), 1e-10);
        NEAR(result.off_diagonal, 1 - result.criterion / pow(norm_of(stack), 2), 1e-12);
        EACH_INDEX (i, &result.diagonals)
            NEAR(get(&result.diagonals, i), get(turned, (int64_t[]){i[0], i[1], i[1]}), 1e-12);
        for (int probe = 0; probe < 300; probe++) {
            const polyad_tensor *turn = pair_rotation(N, probe % 2 ? M_PI / 4 : 1e-4);
            CHECK(squared_diagonals(times_mode(times_mode(turned, turn, 1), turn, 2)) <
                  result.criterion + 1e-10);
        }
        polyad_diagonalization_free(&result);
    }
}

Test(joint_diagonalize, turns_by_45_degrees_and_leaves_identities_and_zeros_alone) {
    for (int trial = 0; trial < 9; trial++) {
        double entries[3][4] = {{1, 0.5, 0.5, 1}, {3, 0, 0, 3}, {0}};
        const polyad_tensor stack =
            polyad_tensor_view(POLYAD_F64, entries[trial / 3], SHAPE(1, 2, 2), NULL);
        polyad_diagonalization result;
        OK(polyad_joint_diagonalize(
            &stack, &(polyad_diagonalize_options){.route = ROUTES[trial % 3]}, &result));
        CHECK(result.convergence.stop == POLYAD_CONVERGED);
        NEAR(at(&result.rotation, 0, 0), trial < 3 ? sqrt(0.5) : 1, 1e-15);
        NEAR(at(&result.diagonals, 0, 0), entries[trial / 3][0] + entries[trial / 3][1], 1e-15);
        NEAR(result.off_diagonal, 0, 1e-30);
        polyad_diagonalization_free(&result);
    }
}

Test(joint_diagonalize, ignores_scale_and_multiples_of_the_identity) {
    const polyad_tensor *q = orthonormal(POLYAD_F64, 12, 12);
    for (int trial = 0; trial < 3; trial++) {
        const polyad_tensor *stack = commuting(5, q, 0);
        EACH_INDEX (i, stack)
            put(stack, i, (get(stack, i) + (i[1] == i[2] ? 1e6 : 0)) * pow(1e200, trial - 1));
        polyad_diagonalization result;
        OK(polyad_joint_diagonalize(stack, NULL, &result));
        NEAR(crosstalk(product(&result.rotation, q)), 0, 1e-7);
        polyad_diagonalization_free(&result);
    }
}

static bool cancel_at_five(void *context, int64_t iteration, double residual) {
    ++*(int *)context;
    return iteration < 5 && residual > 0;
}

Test(joint_diagonalize, says_why_it_stopped) {
    const polyad_tensor *stack =
        copy_as(POLYAD_F32, commuting(9, orthonormal(POLYAD_F64, 12, 12), 1));
    polyad_diagonalization result;
    OK(polyad_joint_diagonalize(stack, &(polyad_diagonalize_options){.control.max_iterations = 4},
                                &result));
    CHECK(result.convergence.stop == POLYAD_LIMIT && result.convergence.iterations == 4 &&
          result.convergence.residual > 1e-7);
    CHECK(result.rotation.type == POLYAD_F32 && result.criterion > squared_diagonals(stack));
    polyad_diagonalization_free(&result);
    int calls = 0;
    OK(polyad_joint_diagonalize(
        stack,
        &(polyad_diagonalize_options){.control = {.progress = cancel_at_five, .context = &calls}},
        &result));
    CHECK(result.convergence.stop == POLYAD_CANCELLED && calls == 6);
    polyad_diagonalization_free(&result);
    REFUSED(polyad_joint_diagonalize(stack, &(polyad_diagonalize_options){.control.tolerance = NAN},
                                     &result),
            ARGUMENT, "tolerance");
}

// Matrices Q D Q' with complex Q, and real or complex D.
static polyad_tensor *complex_commuting(int64_t count, const polyad_tensor *q, bool is_hermitian) {
    const polyad_tensor *stack = zeros(POLYAD_C128, SHAPE(count, q->extent[0], q->extent[0]));
    const polyad_tensor *values =
        gaussian(is_hermitian ? POLYAD_F64 : POLYAD_C128, SHAPE(count, q->extent[0]));
    EACH_INDEX (i, stack)
        for (int64_t j = 0; j < q->extent[0]; j++)
            put(stack, i,
                get(stack, i) +
                    cell(values, i[0], j) * (cell(q, i[1], j) * conj(cell(q, i[2], j))));
    return copy_as(q->type, stack);
}

Test(joint_diagonalize, recovers_a_unitary_basis_from_hermitian_and_general_matrices) {
    for (int trial = 0; trial < 16; trial++) {
        const int64_t n = 1 + below(14);
        const polyad_tensor *q = orthonormal(trial % 4 ? POLYAD_C128 : POLYAD_C64, n, n);
        const polyad_tensor *stack = complex_commuting(2 + below(10), q, trial % 3 == 0);
        polyad_diagonalization *result = EMPTY(polyad_diagonalization);
        polyad_tensor *rebuilt = empty();
        OK(polyad_joint_diagonalize(stack, &(polyad_diagonalize_options){.starts = 1 + trial % 2},
                                    result));
        OK(polyad_diagonalization_reconstruct(result, rebuilt));
        CHECK(result->convergence.stop == POLYAD_CONVERGED);
        NEAR(crosstalk(product(&result->rotation, q)), 0, 100 * tolerance_of(q->type));
        SAME(rebuilt, stack, tolerance_of(q->type));
    }
}

Test(joint_diagonalize, a_noisy_complex_stack_ends_at_a_stationary_point) {
    const polyad_tensor *stack =
        noisy(complex_commuting(6, orthonormal(POLYAD_C128, 5, 5), false), 0.3);
    polyad_diagonalization *result = EMPTY(polyad_diagonalization);
    polyad_tensor *rebuilt = empty();
    polyad_tensor *conjugate = empty();
    OK(polyad_joint_diagonalize(stack, NULL, result));
    OK(polyad_diagonalization_reconstruct(result, rebuilt));
    OK(polyad_conjugate(&result->rotation, conjugate));
    NEAR(result->relative_error, relative_distance(rebuilt, stack), 1e-12);
    const polyad_tensor *turned = times_mode(times_mode(stack, &result->rotation, 1), conjugate, 2);
    const polyad_tensor *gradient = zeros(POLYAD_C128, SHAPE(5, 5));
    EACH_INDEX (i, turned) {
        const double complex gap =
            cell(&result->diagonals, i[0], i[1]) - cell(&result->diagonals, i[0], i[2]);
        set(gradient, i[1], i[2],
            cell(gradient, i[1], i[2]) + conj(gap) * get(turned, i) +
                gap * conj(get(turned, (int64_t[]){i[0], i[2], i[1]})));
    }
    NEAR(norm_of(gradient) / result->criterion, 0, 1e-6);
}

Test(joint_diagonalize, weights_choose_among_matrices_and_a_warm_start_is_left_untouched) {
    const polyad_tensor *q = orthonormal(POLYAD_F64, 8, 8);
    const polyad_tensor *stack = commuting(3, q, 0);
    const polyad_tensor *stranger = symmetric_gaussian(POLYAD_F64, 2, 8);
    EACH_INDEX (i, stranger)
        put(stack, (int64_t[]){1, i[0], i[1]}, get(stranger, i));
    const polyad_tensor *start = adjoint(q);
    polyad_diagonalization *result = EMPTY(polyad_diagonalization);
    OK(polyad_joint_diagonalize(
        stack, &(polyad_diagonalize_options){.weights = (double[]){4, 0, 1}, .start = start},
        result));
    CHECK(result->convergence.iterations <= 2 && crosstalk(product(&result->rotation, q)) < 1e-12);
    SAME(start, adjoint(q), 0);
    const polyad_tensor *turned =
        times_mode(times_mode(stack, &result->rotation, 1), &result->rotation, 2);
    double criterion = 0;
    EACH_INDEX (i, &result->diagonals) {
        NEAR(get(&result->diagonals, i), get(turned, (int64_t[]){i[0], i[1], i[1]}), 1e-12);
        criterion += (i[0] == 0 ? 4 : i[0] == 2) * pow(at(&result->diagonals, i[0], i[1]), 2);
    }
    NEAR(result->criterion, criterion, 1e-10);
    REFUSED(
        polyad_joint_diagonalize(stack, &(polyad_diagonalize_options){.start = stranger}, result),
        ARGUMENT, "no rotation");
    REFUSED(polyad_joint_diagonalize(
                stack, &(polyad_diagonalize_options){.weights = (double[]){1, -1, 1}}, result),
            ARGUMENT, "weight 1");
    REFUSED(polyad_joint_diagonalize(gaussian(POLYAD_F64, SHAPE(2, 3, 3)), NULL, result), DATA,
            "x[0] is not symmetric");
}
