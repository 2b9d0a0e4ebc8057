// The six properties of De Lathauwer's section 2.2. Samples that hold every combination of two
// sets of values are exactly independent, so the properties hold to rounding.
#include "tests/support/signals.h"

SUITE(cumulant_properties);

static polyad_tensor *skewed(int64_t samples, int64_t channels) {
    polyad_tensor *x = gaussian(POLYAD_F64, SHAPE(samples, channels));
    EACH_INDEX (i, x)
        put(x, i, cexp(get(x, i) / 2));
    return x;
}

// All pairs of a sample of x and one of y: side by side, or added.
static polyad_tensor *combinations(const polyad_tensor *x, const polyad_tensor *y, bool adds) {
    const int64_t offset = adds ? 0 : x->extent[1];
    polyad_tensor *z = zeros(POLYAD_F64, SHAPE(x->extent[0] * y->extent[0], offset + y->extent[1]));
    EACH_INDEX (i, z)
        put(z, i,
            (i[1] < x->extent[1] ? at(x, i[0] / y->extent[0], i[1]) : 0) +
                (i[1] >= offset ? at(y, i[0] % y->extent[0], i[1] - offset) : 0));
    return z;
}

Test(cumulant_properties, supersymmetry) {
    const polyad_tensor *x = skewed(50, 4);
    const polyad_tensor *cumulant = cumulant_of(x, 4);
    EACH_INDEX (i, cumulant)
        NEAR(get(cumulant, i), plain_cumulant(x, SHAPE(i[2], i[0], i[3], i[1])), 1e-12);
}

Test(cumulant_properties, multilinearity) {
    const polyad_tensor *x = skewed(200, 4);
    const polyad_tensor *a = gaussian(POLYAD_F64, SHAPE(3, 4));
    for (int trial = 0; trial < 12; trial++) {
        polyad_tensor *(*const statistic)(const polyad_tensor *, int) =
            trial % 2 ? cumulant_of : moment_of;
        const polyad_tensor *expected = statistic(x, 1 + trial / 2);
        for (int n = 0; n < expected->order; n++)
            expected = times_mode(expected, a, n);
        SAME(statistic(mixed(x, a), expected->order), expected, 1e-11);
    }
}

Test(cumulant_properties, an_even_distribution_has_no_odd_orders) {
    const polyad_tensor *x = skewed(200, 3);
    EACH_INDEX (i, x)
        if (i[0] % 2)
            put(x, i, -at(x, i[0] - 1, i[1]));
    for (int order = 1; order <= 5; order += 2)
        NEAR(norm_of(cumulant_of(x, order)) + norm_of(moment_of(x, order)), 0, 1e-11);
}

Test(cumulant_properties, independent_groups_have_no_cross_cumulants) {
    const polyad_tensor *z = combinations(skewed(20, 2), skewed(30, 1), false);
    for (int order = 2; order <= 6; order++) {
        const polyad_tensor *cumulant = cumulant_of(z, order);
        EACH_INDEX (i, cumulant)
            if (i[0] == 2 && i[1] < 2)
                NEAR(get(cumulant, i), 0, 1e-12);
    }
    CHECK(at(moment_of(z, 4), 2, 0) > 0.5);
}

Test(cumulant_properties, cumulants_of_independent_vectors_add) {
    const polyad_tensor *x = skewed(20, 3);
    const polyad_tensor *y = skewed(30, 3);
    for (int order = 1; order <= 6; order++) {
        polyad_tensor *sum = empty();
        OK(polyad_add((polyad_scalar){1}, cumulant_of(x, order), (polyad_scalar){1},
                      cumulant_of(y, order), sum));
        SAME(cumulant_of(combinations(x, y, true), order), sum, 1e-11);
    }
}

// These six values share a standard Gaussian's moments up to order 5. Equation 13 holds at order 3
// and, for centred variables, at order 4.
Test(cumulant_properties, a_cumulant_is_the_moment_less_a_gaussians) {
    const polyad_tensor nodes =
        polyad_matrix_const_view(POLYAD_F64, (double[]){-sqrt(3), 0, 0, 0, 0, sqrt(3)}, 6, 1);
    for (int order = 3; order <= 4; order++) {
        const polyad_tensor *x = order == 3 ? skewed(100, 1) : centred(skewed(100, 1));
        const polyad_tensor *y = copy_as(POLYAD_F64, &nodes);
        EACH_INDEX (i, y)
            put(y, i, item(cumulant_of(x, 1), 0) + get(y, i) * sqrt(item(cumulant_of(x, 2), 0)));
        NEAR(item(cumulant_of(x, order), 0),
             item(moment_of(x, order), 0) - item(moment_of(y, order), 0), 1e-12);
        NEAR(item(cumulant_of(combinations(x, &nodes, true), order), 0),
             item(cumulant_of(x, order), 0), 1e-12);
    }
}
