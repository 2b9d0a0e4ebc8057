#include "tensor/symmetric/listing.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    int64_t position, row;
    pd_scalar value;
} listed_entry;

static pd_scalar value_of(const pd_listing *listing, int64_t row) {
    const polyad_tensor *values = listing->values;
    return values ? pd_get(values->type, values->data, row * values->stride[0]) : 1;
}

polyad_status pd_listing_open(const char *table_name, const polyad_tensor *table,
                              const char *values_name, const polyad_tensor *values,
                              const polyad_listing_options *options, pd_listing *listing) {
    PD_TRY(pd_check_order(table_name, table, 2));
    if (values) {
        PD_TRY(pd_check_order(values_name, values, 1));
        PD_REQUIRE(values->extent[0] == table->extent[0],
                   "there are %" PRId64 " rows of %s, but %" PRId64 " %s", table->extent[0],
                   table_name, values->extent[0], values_name);
    }
    listing->table = table;
    listing->values = values;
    listing->options = options ? *options : (polyad_listing_options){0};
    PD_REQUIRE(listing->options.dimension >= 0 && listing->options.most_entries >= 0,
               "dimension and most_entries may not be negative, but are %" PRId64 " and %" PRId64,
               listing->options.dimension, listing->options.most_entries);
    for (int64_t row = 0; row < table->extent[0]; row++) {
        const pd_scalar value = value_of(listing, row);
        if (!isfinite(creal(value)) || !isfinite(cimag(value)))
            return PD_FAIL(POLYAD_ERROR_DATA, "row %" PRId64 " of the %s is NaN or infinite",
                           pd_row_number(listing, row), values_name);
    }
    return POLYAD_OK;
}

polyad_status pd_listing_integer(const pd_listing *listing, const char *noun, int64_t row,
                                 int64_t column, int64_t least, int64_t *value) {
    const pd_scalar cell = pd_entry(listing->table, row, column);
    const double number = creal(cell);
    if (cimag(cell) != 0)
        return PD_FAIL(POLYAD_ERROR_DATA, "row %" PRId64 " has an %s that is not real",
                       pd_row_number(listing, row), noun);
    if (!(number >= (double)least && number == floor(number)))
        return PD_FAIL(POLYAD_ERROR_DATA,
                       "row %" PRId64 " has the %s %.16g, which is no whole number from %" PRId64,
                       pd_row_number(listing, row), noun, number, least);
    if (number > 0x1p53)
        return PD_FAIL(POLYAD_ERROR_DATA, "row %" PRId64 " has the %s %g, past the limit of 2^53",
                       pd_row_number(listing, row), noun, number);
    *value = (int64_t)number;
    return POLYAD_OK;
}

static polyad_status open_within_limit(const pd_listing *listing, const polyad_symmetric *out,
                                       polyad_symmetric *result) {
    const polyad_listing_options *options = &listing->options;
    const int64_t dimension = pd_max(options->dimension, listing->least_dimension);
    int64_t size = 0;
    PD_TRY(pd_symmetric_size(listing->order, dimension, &size));
    if (options->most_entries && size > options->most_entries)
        return PD_FAIL(POLYAD_ERROR_MEMORY,
                       "order %d and dimension %" PRId64 " make %" PRId64
                       " distinct entries, past the limit of %" PRId64,
                       listing->order, dimension, size, options->most_entries);
    return pd_symmetric_open(out, listing->values ? listing->values->type : POLYAD_F64,
                             PD_NOT_A_STACK, listing->order, dimension, result);
}

static int by_position_and_row(const void *first, const void *second) {
    const listed_entry *a = first;
    const listed_entry *b = second;
    if (a->position != b->position)
        return a->position < b->position ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

// Leaves each position once, in the first `*count` entries.
static polyad_status merge_repeats(const pd_listing *listing, polyad_type type,
                                   listed_entry *entries, int64_t *count) {
    qsort(entries, (size_t)*count, sizeof *entries, by_position_and_row);
    double largest = 0;
    for (int64_t i = 0; i < *count; i++)
        largest = fmax(largest, cabs(entries[i].value));
    int64_t kept = 0;
    for (int64_t i = 0; i < *count; i++) {
        if (kept == 0 || entries[i].position != entries[kept - 1].position) {
            entries[kept++] = entries[i];
            continue;
        }
        listed_entry *first = &entries[kept - 1];
        if (listing->options.adds_repeats)
            first->value += entries[i].value;
        else if (cabs(entries[i].value - first->value) > pd_asymmetry_allowed(type) * largest)
            return PD_FAIL(POLYAD_ERROR_DATA,
                           "rows %" PRId64 " and %" PRId64 " give one entry different values; "
                           "drop one, or ask for repeats to be added",
                           pd_row_number(listing, first->row),
                           pd_row_number(listing, entries[i].row));
    }
    *count = kept;
    return POLYAD_OK;
}

polyad_status pd_listing_build(const pd_listing *listing, polyad_symmetric *out) {
    PD_AUTO(polyad_symmetric) result = {0};
    const polyad_status status = open_within_limit(listing, out, &result);
    if (status == POLYAD_ERROR_MEMORY && listing->options.dimension < listing->least_dimension)
        return PD_FAIL(status, "row %" PRId64 " makes the tensor too large: %s",
                       pd_row_number(listing, listing->size_row), polyad_last_error());
    PD_TRY(status);
    const polyad_tensor *packed = &result.entries;
    PD_TRY(pd_check_apart(packed, "the table", listing->table));
    if (listing->values)
        PD_TRY(pd_check_apart(packed, "the values", listing->values));
    int64_t count = listing->table->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const pd_packing packing = pd_packing_new(&scope, result.order, result.dimension);
    listed_entry *entries = pd_scope_array(&scope, count, sizeof *entries);
    PD_TRY(scope.status);
    for (int64_t row = 0; row < count; row++) {
        int64_t multiset[POLYAD_MAX_ORDER] = {0};
        const double sharing = listing->locate(listing, row, multiset);
        entries[row] =
            (listed_entry){.position = pd_packing_position(&packing, result.order, multiset),
                           .row = row,
                           .value = value_of(listing, row) / sharing};
    }
    PD_TRY(merge_repeats(listing, packed->type, entries, &count));
    pd_fill(0, packed);
    for (int64_t i = 0; i < count; i++)
        pd_set(packed->type, packed->data, entries[i].position * packed->stride[0],
               entries[i].value);
    return pd_symmetric_close(&result, out);
}
