#include "tests/support/support.h"

SUITE(congruence);

static const polyad_diagonalize_options FREE = {.non_orthogonal = true};

// Matrices M D M', with D uniform from `lowest` to 1.
static polyad_tensor *planted(int64_t count, const polyad_tensor *m, double lowest) {
    const polyad_tensor *d = zeros(POLYAD_F64, SHAPE(count, m->extent[1]));
    EACH_INDEX (i, d)
        put(d, i, lowest + (1 - lowest) * uniform());
    polyad_tensor *stack = zeros(m->type, SHAPE(count, m->extent[0], m->extent[0]));
    EACH_INDEX (i, stack) {
        double complex sum = 0;
        for (int64_t r = 0; r < m->extent[1]; r++)
            sum += cell(m, i[1], r) * at(d, i[0], r) * conj(cell(m, i[2], r));
        put(stack, i, sum);
    }
    return stack;
}

static void check_exact_stacks(void) {
    for (int trial = 0; trial < 16; trial++) {
        const int64_t rank = 1 + below(12);
        const int64_t n = rank + (trial & 4 ? 2 : 0);
        const polyad_tensor *m = gaussian(trial & 1 ? POLYAD_C128 : POLYAD_F64, SHAPE(n, rank));
        const polyad_tensor *stack = planted(2 + below(9), m, trial & 2 ? 0.1 : -1);
        polyad_diagonalization *result = EMPTY(polyad_diagonalization);
        OK(polyad_joint_diagonalize(stack, &FREE, result));
        CHECK(result->convergence.stop == POLYAD_CONVERGED);
        CHECK(result->is_definite || !(trial & 2));
        CHECK(result->rotation.extent[0] == rank && result->notes.count == (n > rank));
        if (n > rank)
            NOTED(&result->notes, LOWER_RANK, "span only");
        NEAR(crosstalk(product(&result->rotation, m)), 0, 1e-6);
        NEAR(result->criterion, 0, 1e-11);
        polyad_tensor *rebuilt = empty();
        OK(polyad_diagonalization_reconstruct(result, rebuilt));
        SAME(rebuilt, stack, 1e-6);
    }
}

Test(congruence, recovers_a_planted_mixing) {
    under_each_kernel_set(check_exact_stacks);
}

Test(congruence, takes_packed_matrices_only) {
    polyad_diagonalization *result = EMPTY(polyad_diagonalization);
    REFUSED(polyad_diagonalize(pack(symmetric_gaussian(POLYAD_F64, 3, 4)), &FREE, result), ARGUMENT,
            "not tensors of order 3");
    OK(polyad_diagonalize(pack(symmetric_gaussian(POLYAD_F64, 2, 3)), &FREE, result));
    NEAR(result->relative_error, 0, 1e-10);
    NOTED(&result->notes, NOT_UNIQUE, "rows 0, 1 and 2");
}
