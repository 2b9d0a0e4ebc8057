// A tensor from the indices and values of its entries, such as a hypergraph's edges and weights.
#include "tensor/symmetric/listing.h"

static double locate(const pd_listing *listing, int64_t row, int64_t *multiset) {
    for (int m = 0; m < listing->order; m++)
        multiset[m] = pd_listing_cell(listing, row, m) - listing->options.counts_from_one;
    pd_multiset_sort(listing->order, multiset);
    return 1;
}

static polyad_status find_dimension(pd_listing *listing) {
    const int64_t origin = listing->options.counts_from_one;
    const int64_t given = listing->options.dimension;
    for (int64_t row = 0; row < listing->table->extent[0]; row++) {
        for (int m = 0; m < listing->order; m++) {
            int64_t index = 0;
            PD_TRY(pd_listing_integer(listing, "index", row, m, origin, &index));
            if (given && index - origin >= given)
                return PD_FAIL(POLYAD_ERROR_DATA,
                               "row %" PRId64 " has the index %" PRId64
                               ", outside the dimension %" PRId64,
                               pd_row_number(listing, row), index, given);
            if (index - origin >= listing->least_dimension) {
                listing->least_dimension = index - origin + 1;
                listing->size_row = row;
            }
        }
    }
    return POLYAD_OK;
}

polyad_status polyad_symmetric_from_indices(const polyad_tensor *indices,
                                            const polyad_tensor *values,
                                            const polyad_listing_options *options,
                                            polyad_symmetric *out) {
    pd_listing listing = {.locate = locate};
    PD_TRY(pd_listing_open("indices", indices, "values", values, options, &listing));
    PD_REQUIRE(indices->extent[1] >= 1 && indices->extent[1] <= POLYAD_MAX_ORDER,
               "each row holds one entry's 1 to %d indices, but these rows have %" PRId64,
               POLYAD_MAX_ORDER, indices->extent[1]);
    listing.order = (int)indices->extent[1];
    PD_TRY(find_dimension(&listing));
    return pd_listing_build(&listing, out);
}
