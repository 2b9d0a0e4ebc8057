#include "tests/support/support.h"

SUITE(rank_one);

static polyad_cp_model *best_of(const polyad_symmetric *a, int64_t starts) {
    polyad_cp_model *model = EMPTY(polyad_cp_model);
    OK(polyad_best_rank_one(a, &(polyad_eigenpairs_options){.starts = starts}, model));
    CHECK(model->convergence.stop == POLYAD_CONVERGED && model->notes.count == 0);
    CHECK(starts == 0 || model->convergence.iterations == starts);
    return model;
}

static void equals_the_largest_eigenvalue(void) {
    for (int draw = 0; draw < 120; draw++) {
        const int order = 2 + draw % 5;
        const polyad_tensor *x =
            symmetric_gaussian(POLYAD_F64, order, 1 + draw % (order < 5 ? 6 : 4));
        polyad_eigenpair_list *pairs = EMPTY(polyad_eigenpair_list);
        OK(polyad_eigenpairs(pack(x), NULL, pairs));
        CHECK(pairs->is_complete);
        const polyad_cp_model *model = best_of(pack(x), 0);
        NEAR(fabs(item(&model->weights, 0)),
             fmax(item(&pairs->values, 0), -item(&pairs->values, pairs->count - 1)), 1e-12);
        polyad_tensor *rebuilt = empty();
        OK(polyad_cp_reconstruct(model, rebuilt));
        NEAR(model->relative_error, relative_distance(rebuilt, x), 1e-12);
    }
}

Test(rank_one, equals_the_largest_eigenvalue_of_a_complete_list) {
    under_each_kernel_set(equals_the_largest_eigenvalue);
}

Test(rank_one, picks_the_heaviest_of_many_nearly_equal_terms) {
    for (int draw = 0; draw < 20; draw++) {
        const polyad_tensor *weights = zeros(POLYAD_F64, SHAPE(16));
        for (int64_t r = 0; r < 16; r++)
            put(weights, &r, (r % 2 ? -1 : 1) * (1 + 1e-7 * (double)r));
        polyad_symmetric *a = empty_symmetric();
        OK(polyad_symmetric_from_powers(weights, orthonormal(POLYAD_F64, 20, 16), 3 + draw % 2, a));
        NEAR(fabs(item(&best_of(a, 0)->weights, 0)), 1 + 15e-7, 1e-12);
    }
}

Test(rank_one, many_more_starts_find_no_better) {
    int equal = 0;
    for (int draw = 0; draw < 20; draw++) {
        const polyad_symmetric *a = pack(symmetric_gaussian(POLYAD_F64, 3, 20));
        equal += fabs(item(&best_of(a, 0)->weights, 0)) >
                 fabs(item(&best_of(a, 2001)->weights, 0)) - 1e-10;
    }
    CHECK(equal >= 19);
}

// The product of 9 variables has 256 equal peaks, which a little noise makes differ.
Test(rank_one, a_peak_that_few_starts_reach_is_noted) {
    const polyad_symmetric *a =
        &(polyad_symmetric){.order = 9,
                            .dimension = 9,
                            .entries = *gaussian(POLYAD_F64, SHAPE(polyad_symmetric_size(9, 9)))};
    int64_t position = 0;
    OK(polyad_symmetric_position(a, (int64_t[]){0, 1, 2, 3, 4, 5, 6, 7, 8}, &position));
    put(&a->entries, &position, 1e4);
    polyad_cp_model *few = EMPTY(polyad_cp_model);
    OK(polyad_best_rank_one(a, &(polyad_eigenpairs_options){.starts = 128}, few));
    NOTED(&few->notes, UNCONFIRMED, "of 128 starts");
    polyad_cp_model *rough = EMPTY(polyad_cp_model);
    OK(polyad_best_rank_one(a, &(polyad_eigenpairs_options){.control.tolerance = 1e-4}, rough));
    CHECK(rough->notes.count == 0 && rough->convergence.iterations < 10000);
}

Test(rank_one, an_outer_power_is_exact) {
    for (int order = 2; order <= 16; order += 7) {
        for (int64_t dimension = 3; dimension <= 4; dimension++) {
            polyad_symmetric *a = empty_symmetric();
            OK(polyad_symmetric_from_powers(NULL, orthonormal(POLYAD_F64, dimension, 1), order, a));
            CHECK(best_of(a, 0)->relative_error < 1e-13);
        }
    }
    REFUSED(polyad_best_rank_one(pack(identity(2)), &(polyad_eigenpairs_options){.entrywise = true},
                                 EMPTY(polyad_cp_model)),
            ARGUMENT, "H-eigenpairs");
}
