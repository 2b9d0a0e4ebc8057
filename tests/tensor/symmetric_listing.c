#include "tests/support/support.h"

SUITE(symmetric_listing);

static polyad_tensor *table(int64_t rows, int64_t columns, const double *cells) {
    polyad_tensor *x = zeros(POLYAD_F64, SHAPE(rows, columns));
    memcpy(x->data, cells, (size_t)(rows * columns) * sizeof *cells);
    return x;
}

static polyad_tensor *list(int64_t count, const double *values) {
    polyad_tensor *x = table(count, 1, values);
    OK(polyad_select(x, 1, 0, x));
    return x;
}

// Empty, or with odd strides and earlier content.
static polyad_symmetric *any_packed_output(polyad_type type, int order, int64_t dimension) {
    polyad_symmetric *out = empty_symmetric();
    if (below(2))
        *out = (polyad_symmetric){
            .order = order,
            .dimension = dimension,
            .entries = *strided_output(type, SHAPE(polyad_symmetric_size(order, dimension)))};
    return out;
}

Test(symmetric_listing, a_polynomials_tensor_gives_its_values) {
    for (int trial = 0; trial < 60; trial++) {
        const int degree = (int)below(7);
        const int64_t variables = 1 + below(4);
        const int64_t terms = 1 + below(12);
        const polyad_tensor *exponents = strided_output(any_type(), SHAPE(terms, variables));
        const polyad_tensor *coefficients = strided_input(any_type(), SHAPE(terms));
        const polyad_tensor *x = gaussian(POLYAD_C128, SHAPE(variables));
        double complex expected = 0;
        double size = 0;
        EACH_INDEX (i, exponents)
            put(exponents, i, 0);
        for (int64_t t = 0; t < terms; t++) {
            double complex term = cell(coefficients, t, 0);
            for (int n = 0; n < degree; n++) {
                const int64_t variable = below(variables);
                set(exponents, t, variable, cell(exponents, t, variable) + 1);
                term *= cell(x, variable, 0);
            }
            expected += term;
            size += cabs(term);
        }
        polyad_symmetric *a = any_packed_output(coefficients->type, degree, variables);
        OK(polyad_symmetric_from_polynomial(exponents, coefficients, NULL, a));
        CHECK(a->order == degree && a->dimension == variables);
        const polyad_tensor *dense = unpacked(a);
        double complex actual = 0;
        EACH_INDEX (i, dense) {
            double complex term = get(dense, i);
            for (int n = 0; n < degree; n++)
                term *= cell(x, i[n], 0);
            actual += term;
        }
        NEAR(actual, expected, tolerance_of(coefficients->type) * size);
    }
}

Test(symmetric_listing, a_bad_polynomial_is_refused_by_its_row) {
    const struct {
        double cells[4];
        const char *words;
    } cases[] = {
        {.cells = {2, 1, 1, 1}, .words = "row 1 has degree 2, but row 0 has 3"},
        {.cells = {2, 1, 4, -1}, .words = "row 1 has the exponent -1"},
        {.cells = {2, 1, 1.5, 1.5}, .words = "row 1 has the exponent 1.5"},
        {.cells = {NAN, 1, 1, 1}, .words = "row 0 has the exponent nan"},
        {.cells = {1, 1, INFINITY, 1}, .words = "row 1 has the exponent inf"},
        {.cells = {9, 8, 9, 8}, .words = "row 0 has degree 17, past the limit of 16"},
    };
    polyad_symmetric *a = empty_symmetric();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        REFUSED(polyad_symmetric_from_polynomial(table(2, 2, cases[i].cells), NULL, NULL, a), DATA,
                cases[i].words);
    const polyad_tensor *good = table(2, 2, (double[]){2, 1, 0, 3});
    REFUSED(polyad_symmetric_from_polynomial(good, list(2, (double[]){1, NAN}), NULL, a), DATA,
            "row 1 of the coefficients");
    REFUSED(polyad_symmetric_from_polynomial(good, list(1, (double[]){1}), NULL, a), ARGUMENT,
            "2 rows of exponents, but 1 coefficients");
    REFUSED(
        polyad_symmetric_from_polynomial(good, NULL, &(polyad_listing_options){.dimension = 1}, a),
        ARGUMENT, "2 variables");
    REFUSED(polyad_symmetric_from_polynomial(zeros(POLYAD_F64, SHAPE(0, 2)), NULL, NULL, a),
            ARGUMENT, "needs a term");
}

static bool is_permutation(const polyad_tensor *indices, int64_t row, int64_t origin,
                           const int64_t *index) {
    int balance[8] = {0};
    for (int n = 0; n < indices->extent[1]; n++) {
        balance[index[n]]++;
        balance[(int64_t)at(indices, row, n) - origin]--;
    }
    return memcmp(balance, (int[8]){0}, sizeof balance) == 0;
}

Test(symmetric_listing, listed_values_lie_at_every_order_of_their_indices) {
    for (int trial = 0; trial < 60; trial++) {
        const int order = 1 + (int)below(5);
        const polyad_listing_options options = {
            .dimension = 1 + below(4), .counts_from_one = below(2), .adds_repeats = trial % 3};
        const polyad_tensor *indices = strided_output(any_type(), SHAPE(below(15), order));
        const polyad_tensor *values =
            options.adds_repeats ? strided_input(any_type(), SHAPE(indices->extent[0])) : NULL;
        const polyad_type type = values ? values->type : POLYAD_F64;
        EACH_INDEX (i, indices)
            put(indices, i, (double)(below(options.dimension) + options.counts_from_one));
        polyad_symmetric *a = any_packed_output(type, order, options.dimension);
        OK(polyad_symmetric_from_indices(indices, values, &options, a));
        const polyad_tensor *dense = unpacked(a);
        CHECK(dense->type == type && dense->order == order && a->dimension == options.dimension);
        EACH_INDEX (i, dense) {
            double complex expected = 0;
            for (int64_t row = 0; row < indices->extent[0]; row++)
                if (is_permutation(indices, row, options.counts_from_one, i))
                    expected = values ? expected + cell(values, row, 0) : 1;
            NEAR(get(dense, i), expected, tolerance_of(type));
        }
    }
}

Test(symmetric_listing, repeats_must_agree_and_a_refusal_writes_nothing) {
    const polyad_tensor *indices = table(3, 2, (double[]){0, 1, 1, 1, 1, 0});
    polyad_symmetric *a = empty_symmetric();
    OK(polyad_symmetric_from_indices(indices, list(3, (double[]){5, 2, 5 + 1e-14}), NULL, a));
    REFUSED(polyad_symmetric_from_indices(indices, list(3, (double[]){0, 3, 4}), NULL, a), DATA,
            "rows 0 and 2");
    SAME(&a->entries, list(3, (double[]){0, 5, 2}), 0);
}

Test(symmetric_listing, bad_indices_are_refused_by_their_row) {
    const struct {
        double index;
        polyad_listing_options options;
        const char *words;
    } cases[] = {
        {.index = -1, .words = "row 1 has the index -1"},
        {.index = 0.5, .words = "row 1 has the index 0.5"},
        {.index = 1e30, .words = "row 1 has the index 1e+30"},
        {.index = 0, .options = {.counts_from_one = true}, .words = "row 2 has the index 0"},
        {.index = 3, .options = {.dimension = 3}, .words = "index 3, outside the dimension 3"},
    };
    polyad_symmetric *a = empty_symmetric();
    const polyad_tensor *indices = table(2, 3, (double[]){1, 1, 2, 1, 1, 1});
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        set(indices, 1, 1, cases[i].index);
        REFUSED(polyad_symmetric_from_indices(indices, NULL, &cases[i].options, a), DATA,
                cases[i].words);
    }
    REFUSED(polyad_symmetric_from_indices(indices, NULL,
                                          &(polyad_listing_options){.most_entries = 19}, a),
            MEMORY, "20 distinct entries, past the limit of 19");
    set(indices, 1, 1, 1e9);
    REFUSED(polyad_symmetric_from_indices(indices, NULL, NULL, a), MEMORY,
            "row 1 makes the tensor too large");
    REFUSED(polyad_symmetric_from_indices(zeros(POLYAD_F64, SHAPE(1, 17)), NULL, NULL, a), ARGUMENT,
            "have 17");
}
