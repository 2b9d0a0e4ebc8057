#include "tests/support/support.h"

SUITE(unfold);

// The place of an index among the listed modes, the first of them slowest.
static int64_t place_of(const polyad_tensor *x, const int64_t *index, int count, const int *modes,
                        bool reversed) {
    int64_t place = 0;
    for (int i = 0; i < count; i++) {
        const int mode = modes[reversed ? count - 1 - i : i];
        place = place * x->extent[mode] + index[mode];
    }
    return place;
}

static void check_unfoldings(void) {
    for (int trial = 0; trial < 120; trial++) {
        const polyad_tensor *x = any_tensor(0, 4000);
        const polyad_unfolding ordering = trial % 3;
        int modes[POLYAD_MAX_ORDER] = {0};
        int others[POLYAD_MAX_ORDER] = {0};
        shuffle(x->order, modes);
        const int count = (int)below(x->order + 1);
        for (int i = 0, used = 0; i < x->order; i++) {
            const int mode =
                ordering == POLYAD_CYCLIC && count ? (modes[count - 1] + 1 + i) % x->order : i;
            for (int j = count; j < x->order; j++)
                if (modes[j] == mode)
                    others[used++] = mode;
        }
        polyad_tensor *matrix = empty();
        OK(polyad_unfold(x, count, modes, ordering, matrix));
        const bool reversed = ordering == POLYAD_KOLDA_BADER;
        EACH_INDEX (i, x)
            NEAR(cell(matrix, place_of(x, i, count, modes, reversed),
                      place_of(x, i, x->order - count, others, reversed)),
                 get(x, i), 0);
        polyad_tensor *again = any_output(matrix);
        polyad_tensor *folded = any_output(x);
        OK(polyad_unfold(x, count, modes, ordering, again));
        OK(polyad_fold(again, count, modes, ordering, x->order, x->extent, folded));
        SAME(folded, x, 0);
    }
}

Test(unfold, equals_plain_loops_and_folds_back) {
    under_each_kernel_set(check_unfoldings);
}

// Kolda and Bader, Tensor decompositions and applications (2009), section 2.4.
Test(unfold, gives_the_published_matrix_of_the_numbers_1_to_24) {
    const polyad_tensor *x = zeros(POLYAD_F64, SHAPE(3, 4, 2));
    EACH_INDEX (i, x)
        put(x, i, (double)(1 + i[0] + 3 * i[1] + 12 * i[2]));
    polyad_tensor *matrix = empty();
    OK(polyad_unfold(x, 1, (int[]){1}, POLYAD_KOLDA_BADER, matrix));
    const double second_row[] = {4, 5, 6, 16, 17, 18};
    for (int j = 0; j < 6; j++)
        NEAR(at(matrix, 1, j), second_row[j], 0);
    REFUSED(polyad_fold(matrix, 1, (int[]){0}, POLYAD_KOLDA_BADER, 3, x->extent, empty()), ARGUMENT,
            "must be 3 x 8");
}
