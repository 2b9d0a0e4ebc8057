#include "tests/support/support.h"

SUITE(diagonalize);

static const polyad_tensor *turned(const polyad_tensor *stack, const polyad_tensor *rotation) {
    for (int n = 1; n < stack->order; n++)
        stack = times_mode(stack, rotation, n);
    return stack;
}

static bool is_on_diagonal(int order, const int64_t *index) {
    for (int n = 2; n < order; n++)
        if (index[n] != index[1])
            return false;
    return true;
}

static double criterion_of(const polyad_tensor *stack) {
    double sum = 0;
    EACH_INDEX (i, stack)
        sum += is_on_diagonal(stack->order, i) ? pow(cabs(get(stack, i)), 2) : 0;
    return sum;
}

// Diagonal tensors plus symmetric noise, turned by q.
static const polyad_tensor *planted(int64_t count, int order, const polyad_tensor *q,
                                    double noise) {
    const int64_t n = q->extent[0];
    const polyad_tensor *stack = zeros(POLYAD_F64, order + 1, (int64_t[]){count, n, n, n, n, n, n});
    const polyad_tensor *one = NULL;
    for (int64_t k = 0; k < count; k++) {
        one = symmetric_gaussian(POLYAD_F64, order, n);
        EACH_INDEX (i, one) {
            int64_t index[POLYAD_MAX_ORDER] = {k};
            memcpy(index + 1, i, (size_t)order * sizeof *i);
            const double value = creal(get(one, i));
            put(stack, index,
                is_on_diagonal(order + 1, index) ? value + copysign(0.5, value) : noise * value);
        }
    }
    return turned(stack, q);
}

static polyad_diagonalization *diagonalized(const polyad_tensor *stack,
                                            polyad_diagonalize_options options) {
    polyad_symmetric *packed = empty_symmetric();
    polyad_diagonalization *result = EMPTY(polyad_diagonalization);
    OK(polyad_symmetric_pack_stack(stack, packed));
    OK(polyad_diagonalize(packed, &options, result));
    CHECK(result->convergence.stop == POLYAD_CONVERGED);
    return result;
}

Test(diagonalize, recovers_a_planted_basis_at_orders_3_to_6) {
    for (int trial = 0; trial < 24; trial++) {
        const int order = 3 + trial % 4;
        const int64_t n = order < 5 ? 2 + below(9) : 2 + below(10 - order);
        const polyad_tensor *q = orthonormal(POLYAD_F64, n, n);
        const polyad_tensor *stack = planted(trial < 12 ? 1 : 3, order, q, 0);
        const polyad_diagonalization *result =
            diagonalized(stack, (polyad_diagonalize_options){.route = trial % 3});
        polyad_tensor *rebuilt = empty();
        OK(polyad_diagonalization_reconstruct(result, rebuilt));
        NEAR(crosstalk(product(&result->rotation, q)), 0, 1e-9);
        SAME(rebuilt, stack, 1e-9);
    }
}

Test(diagonalize, one_matrix_starts_from_its_eigenvectors) {
    const polyad_tensor *q = orthonormal(POLYAD_F64, 40, 40);
    const polyad_diagonalization *result =
        diagonalized(planted(1, 2, q, 0), (polyad_diagonalize_options){0});
    NEAR(crosstalk(product(&result->rotation, q)), 0, 1e-9);
    CHECK(result->convergence.iterations <= 2);
}

Test(diagonalize, ends_where_no_pair_rotation_improves) {
    for (int trial = 0; trial < 9; trial++) {
        const int order = 3 + trial / 3;
        const int64_t n = 9 - order;
        const polyad_tensor *stack =
            planted(order == 3 ? 4 : 1, order, orthonormal(POLYAD_F64, n, n), 0.7);
        const polyad_diagonalization *result =
            diagonalized(stack, (polyad_diagonalize_options){.route = trial % 3});
        const polyad_tensor *best = turned(stack, &result->rotation);
        NEAR(result->criterion, criterion_of(best), 1e-10);
        NEAR(result->off_diagonal, 1 - result->criterion / pow(norm_of(stack), 2), 1e-12);
        for (int probe = 0; probe < 80; probe++)
            CHECK(criterion_of(turned(best, pair_rotation(n, probe % 2 ? M_PI / 4 : 1e-4))) <
                  result->criterion + 1e-9);
    }
}

Test(diagonalize, restarts_keep_the_best_optimum_and_count_its_starts) {
    const polyad_tensor *rough = planted(1, 4, identity(7), 2);
    const polyad_diagonalization *best =
        diagonalized(rough, (polyad_diagonalize_options){.starts = 20, .seed = 5});
    CHECK(best->starts_at_best >= 1 && best->starts_at_best < 20);
    CHECK(best->criterion >=
          diagonalized(rough, (polyad_diagonalize_options){.starts = 3, .seed = 5})->criterion);
    SAME(&diagonalized(rough, (polyad_diagonalize_options){.starts = 20, .seed = 5})->rotation,
         &best->rotation, 0);
    const polyad_tensor *clean =
        copy_as(POLYAD_F32, planted(1, 4, orthonormal(POLYAD_F64, 7, 7), 0.01));
    CHECK(diagonalized(clean, (polyad_diagonalize_options){.starts = 6})->starts_at_best == 6);
    CHECK(diagonalized(zeros(POLYAD_F64, SHAPE(1, 7, 7, 7)), (polyad_diagonalize_options){0})
              ->off_diagonal == 0);
}
