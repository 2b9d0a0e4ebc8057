// A symmetric tensor from a table, each of whose rows names one distinct entry and has a value.
#pragma once

#include "tensor/symmetric/symmetric.h"

typedef struct pd_listing pd_listing;

struct pd_listing {
    const polyad_tensor *table;
    const polyad_tensor *values; // NULL for ones
    polyad_listing_options options;
    int order;
    int64_t least_dimension;
    int64_t size_row; // the row to blame if the tensor is too large
    // Gives a row's sorted indices, and how many entries of the full tensor share its value.
    double (*locate)(const pd_listing *listing, int64_t row, int64_t *multiset);
};

// Checks the table, the values and the options, and fills them in.
polyad_status pd_listing_open(const char *table_name, const polyad_tensor *table,
                              const char *values_name, const polyad_tensor *values,
                              const polyad_listing_options *options, pd_listing *listing);

// A row's number in messages.
static inline int64_t pd_row_number(const pd_listing *listing, int64_t row) {
    return row + listing->options.counts_from_one;
}

// A cell of the table, which must be a whole number from `least` on.
polyad_status pd_listing_integer(const pd_listing *listing, const char *noun, int64_t row,
                                 int64_t column, int64_t least, int64_t *value);

// The same for a cell that has been checked.
static inline int64_t pd_listing_cell(const pd_listing *listing, int64_t row, int64_t column) {
    return (int64_t)creal(pd_entry(listing->table, row, column));
}

polyad_status pd_listing_build(const pd_listing *listing, polyad_symmetric *out);
