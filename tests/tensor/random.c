#include "tests/support/signals.h"

SUITE(random);

Test(random, depends_on_the_seed_but_not_on_strides_or_threads) {
    for (int trial = 0; trial < 16; trial++) {
        polyad_status (*const draw)(uint64_t, polyad_tensor *) =
            trial % 2 ? polyad_random_normal : polyad_random_uniform;
        polyad_tensor *x = zeros(any_type(), SHAPE(31, 33, 35));
        polyad_tensor *y = strided_output(x->type, x->order, x->extent);
        polyad_threads_set(1);
        OK(draw(7, x));
        polyad_threads_set(3);
        OK(draw(7, y));
        SAME(y, x, 0);
        OK(draw(8, y));
        CHECK(cell(x, 0, 0) != cell(y, 0, 0));
    }
}

// Table I of De Lathauwer's paper, whose fourth moment of the uniform law should read a^4 / 5.
Test(random, draws_have_the_moments_and_cumulants_of_table_one) {
    polyad_tensor *x = zeros(POLYAD_F64, SHAPE(2000000, 1));
    const polyad_source source = polyad_source_of(x);
    const double a = 0.5;
    const double moments[2][4] = {{0, 1, 0, 3}, {0, a * a / 3, 0, pow(a, 4) / 5}};
    const double cumulants[2][4] = {{0, 1, 0, 0}, {0, a * a / 3, 0, -2 * pow(a, 4) / 15}};
    for (int law = 0; law < 2; law++) {
        OK(law ? polyad_random_uniform(1, x) : polyad_random_normal(1, x));
        for (int64_t t = 0; law && t < x->extent[0]; t++)
            ((double *)x->data)[t] -= a;
        for (int order = 1; order <= 4; order++) {
            polyad_symmetric *moment = empty_symmetric();
            polyad_symmetric *cumulant = empty_symmetric();
            OK(polyad_moment(&source, order, moment));
            OK(polyad_cumulant(&source, order, cumulant));
            NEAR(item(&moment->entries, 0), moments[law][order - 1],
                 0.025 * pow(moments[law][1], order / 2.0));
            NEAR(item(&cumulant->entries, 0), cumulants[law][order - 1],
                 0.025 * pow(moments[law][1], order / 2.0));
        }
    }
}

Test(random, complex_normal_entries_are_white_and_circular) {
    polyad_tensor *x = zeros(POLYAD_C64, SHAPE(100000, 3));
    OK(polyad_random_normal(3, x));
    const polyad_tensor *gram = product(adjoint(x), x);
    double complex squares = 0;
    EACH_INDEX (i, x)
        squares += get(x, i) * get(x, i);
    EACH_INDEX (i, gram)
        NEAR(get(gram, i) / 1e5, i[0] == i[1], 0.015);
    NEAR(squares / 3e5, 0, 0.01);
}
