// Infinite entries give what plain loops give: NaN only from 0 times infinity, or opposite signs.
#include "tests/support/support.h"

SUITE(symmetric_infinities);

static void check_entry(double actual, double expected) {
    if (isfinite(expected))
        NEAR(actual, expected, 1e-3 * (1 + fabs(expected)));
    else
        CHECK(isnan(expected) ? isnan(actual) : actual == expected);
}

// `out` is contracted in one mode with a column of `vectors`.
static void check_contraction(const polyad_tensor *dense, const polyad_tensor *vectors,
                              int64_t column, const polyad_symmetric *out) {
    const polyad_tensor *actual = unpacked(out);
    EACH_INDEX (i, actual) {
        int64_t index[POLYAD_MAX_ORDER];
        memcpy(index + 1, i, (size_t)actual->order * sizeof *i);
        double sum = 0;
        for (index[0] = 0; index[0] < dense->extent[0]; index[0]++)
            sum += creal(get(dense, index)) * at(vectors, index[0], column);
        check_entry(creal(get(actual, i)), sum);
    }
}

static void check_contractions(void) {
    for (int trial = 0; trial < 150; trial++) {
        const polyad_type type = below(2) ? POLYAD_F32 : POLYAD_F64;
        const int order = 2 + (int)below(3);
        const int64_t n = 1 + below(order < 4 ? 20 : 7);
        const polyad_symmetric *a = pack(symmetric_gaussian(type, order, n));
        const polyad_tensor *vectors = gaussian(type, SHAPE(n, 9));
        if (trial % 3 > 0)
            put(&a->entries, (int64_t[]){below(a->entries.extent[0])}, INFINITY);
        if (trial % 3 < 2)
            set(vectors, below(n), 0, trial % 3 ? 0 : -INFINITY);
        polyad_tensor vector = {0};
        polyad_symmetric *one = empty_symmetric();
        polyad_symmetric *many = empty_symmetric();
        OK(polyad_select(vectors, 1, 0, &vector));
        OK(polyad_symmetric_contract(a, &vector, 1, one));
        OK(polyad_symmetric_contract(a, vectors, 1, many));
        polyad_symmetric first = {.order = order - 1, .dimension = n};
        OK(polyad_select(&many->entries, 0, 0, &first.entries));
        check_contraction(unpacked(a), vectors, 0, one);
        check_contraction(unpacked(a), vectors, 0, &first);
    }
}

Test(symmetric_infinities, contractions_equal_plain_loops) {
    under_each_kernel_set(check_contractions);
}

Test(symmetric_infinities, scalar_products_norms_and_changes_of_basis_stay_infinite) {
    for (int64_t position = 0; position < 35; position++) {
        const polyad_symmetric *a = pack(symmetric_gaussian(POLYAD_F64, 3, 5));
        const polyad_tensor *u = gaussian(POLYAD_F64, SHAPE(4, 5));
        EACH_INDEX (i, u)
            put(u, i, 1 + uniform());
        put(&a->entries, &position, INFINITY);
        polyad_scalar dot;
        double norm = 0;
        polyad_symmetric *turned = empty_symmetric();
        OK(polyad_symmetric_dot(a, a, &dot));
        OK(polyad_symmetric_norm(a, &norm));
        OK(polyad_symmetric_transform(a, u, turned));
        CHECK(dot.re == INFINITY && dot.im == 0 && norm == INFINITY);
        EACH_INDEX (i, &turned->entries)
            CHECK(item(&turned->entries, i[0]) == INFINITY);
    }
}
