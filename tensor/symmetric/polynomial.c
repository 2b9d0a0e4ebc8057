// The tensor A of a homogeneous polynomial:  p(x) = A x_1 x ... x_N x.
// A monomial's coefficient is shared by all the orderings of its factors.
#include "tensor/symmetric/listing.h"

static double locate(const pd_listing *listing, int64_t row, int64_t *multiset) {
    int factors = 0;
    for (int64_t variable = 0; factors < listing->order; variable++)
        for (int64_t left = pd_listing_cell(listing, row, variable); left > 0; left--)
            multiset[factors++] = variable;
    return pd_multiset_multiplicity(listing->order, multiset);
}

static polyad_status degree_of(const pd_listing *listing, int64_t row, int *degree) {
    double sum = 0;
    for (int64_t variable = 0; variable < listing->table->extent[1]; variable++) {
        int64_t exponent = 0;
        PD_TRY(pd_listing_integer(listing, "exponent", row, variable, 0, &exponent));
        sum += (double)exponent;
    }
    if (sum > POLYAD_MAX_ORDER)
        return PD_FAIL(POLYAD_ERROR_DATA, "row %" PRId64 " has degree %.16g, past the limit of %d",
                       pd_row_number(listing, row), sum, POLYAD_MAX_ORDER);
    *degree = (int)sum;
    return POLYAD_OK;
}

polyad_status polyad_symmetric_from_polynomial(const polyad_tensor *exponents,
                                               const polyad_tensor *coefficients,
                                               const polyad_listing_options *options,
                                               polyad_symmetric *out) {
    pd_listing listing = {.locate = locate};
    PD_TRY(
        pd_listing_open("exponents", exponents, "coefficients", coefficients, options, &listing));
    PD_REQUIRE(exponents->extent[0] > 0, "a polynomial needs a term, to have a degree");
    listing.least_dimension = exponents->extent[1];
    listing.options.adds_repeats = true;
    PD_REQUIRE(listing.options.dimension == 0 ||
                   listing.options.dimension >= listing.least_dimension,
               "the dimension %" PRId64 " is too small for %" PRId64 " variables",
               listing.options.dimension, listing.least_dimension);
    PD_TRY(degree_of(&listing, 0, &listing.order));
    for (int64_t row = 1; row < exponents->extent[0]; row++) {
        int degree = 0;
        PD_TRY(degree_of(&listing, row, &degree));
        if (degree != listing.order)
            return PD_FAIL(POLYAD_ERROR_DATA,
                           "the polynomial is not homogeneous: row %" PRId64
                           " has degree %d, but row %" PRId64 " has %d",
                           pd_row_number(&listing, row), degree, pd_row_number(&listing, 0),
                           listing.order);
    }
    return pd_listing_build(&listing, out);
}
