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
            const int64_t p = below(N);
            const int64_t q = (p + 1 + below(N - 1)) % N;
            const double angle = (2 * uniform() - 1) * (probe % 2 ? M_PI / 4 : 1e-4);
            const polyad_tensor *turn = identity(N);
            set(turn, p, p, cos(angle));
            set(turn, q, q, cos(angle));
            set(turn, p, q, sin(angle));
            set(turn, q, p, -sin(angle));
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
