#include "cli/decompose/symmetric_input.h"

#include "cli/run/text.h"

#include <string.h>
#include <sys/param.h>

void declare_symmetric_input(symmetric_input *input, command_spec *spec) {
    add_option(spec, (option_spec){.name = "symmetrize",
                                   .help = "average the input over all orders of its modes",
                                   .flag = &input->symmetrize});
    add_option(spec,
               (option_spec){.name = "packed",
                             .value = "ORDER",
                             .help = "the input is the distinct entries of a tensor of this order",
                             .count = &input->packed_order});
    const option_spec of_terms[] = {
        {.name = "polynomial",
         .help = "each row of the input is a term: the exponents, then the coefficient",
         .flag = &input->is_polynomial},
        {.name = "indices",
         .value = "ORDER",
         .help = "each row is so many indices from 1, then any value (default: 1)",
         .count = &input->listed_order},
        {.name = "dimension",
         .value = "N",
         .help = "with either of those (default: the least that fits)",
         .count = &input->listing.dimension},
        {.name = "add-repeats",
         .help = "add up rows with the same indices, which otherwise must agree",
         .flag = &input->listing.adds_repeats},
        {0},
    };
    add_options(spec, of_terms);
}

void declare_stack(symmetric_input *input, command_spec *spec) {
    add_option(
        spec, (option_spec){.name = "stack",
                            .help = "the first mode counts tensors, even if the array is symmetric",
                            .flag = &input->is_stack});
}

bool is_dense(const symmetric_input *input) {
    return !input->packed_order && !input->is_polynomial && !input->listed_order;
}

void read_as_numbers(read_options *reading) {
    reading->header = reading->header ? reading->header : HEADER_OF_WORDS;
    reading->time_column = reading->time_column ? reading->time_column : CHOSEN_NO;
}

void prepare_reading(const command_spec *spec, read_options *reading) {
    for (const option_spec *option = spec->options; option < spec->options + spec->count; option++)
        if ((strcmp(option->name, "polynomial") == 0 && *option->flag) ||
            (strcmp(option->name, "indices") == 0 && *option->count))
            read_as_numbers(reading);
}

polyad_status counted_first(const polyad_tensor *x, polyad_tensor *stack) {
    const int last = x->order - 1;
    const bool counts_last =
        x->order >= 3 && x->extent[0] == x->extent[1] && x->extent[last] != x->extent[0];
    int modes[POLYAD_MAX_ORDER];
    for (int n = 0; n <= last; n++)
        modes[n] = counts_last ? (n + last) % x->order : n;
    NOTE("The array is a stack, counted by its %s mode.", counts_last ? "last" : "first");
    return polyad_permute(x, modes, stack);
}

static polyad_status of_dense(const polyad_tensor *x, const symmetric_input *input,
                              polyad_symmetric *a) {
    polyad_tensor dense = *x;
    if (input->is_stack)
        TRY(counted_first(x, &dense));
    if (input->symmetrize)
        return (input->is_stack ? polyad_symmetrize_stack : polyad_symmetrize)(&dense, a);
    const polyad_status status =
        (input->is_stack ? polyad_symmetric_pack_stack : polyad_symmetric_pack)(&dense, a);
    return status == POLYAD_ERROR_DATA ? FAIL(status, "%s (see --symmetrize)", polyad_last_error())
                                       : status;
}

static polyad_status of_packed(const polyad_tensor *x, const symmetric_input *input,
                               polyad_symmetric *a) {
    if (input->is_stack && x->order != 2)
        return FAIL(POLYAD_ERROR_DATA,
                    "a packed stack is a matrix with a row for each tensor, but this array is %s",
                    shape_text(x->order, x->extent));
    *a = (polyad_symmetric){.order = (int)MIN(input->packed_order, POLYAD_MAX_ORDER + 1),
                            .dimension = 1};
    const int64_t size = input->is_stack ? x->extent[1] : polyad_tensor_size(x);
    for (int64_t held = 0; (held = polyad_symmetric_size(a->order, a->dimension)) != size;
         a->dimension++)
        if (held < 0 || held > size)
            return FAIL(POLYAD_ERROR_DATA,
                        "no packed tensor of order %" PRId64 " has %" PRId64 " entries",
                        input->packed_order, size);
    return input->is_stack ? polyad_reshape(x, 2, x->extent, &a->entries)
                           : polyad_reshape(x, 1, &size, &a->entries);
}

static polyad_status of_terms(const polyad_tensor *x, const symmetric_input *input,
                              polyad_symmetric *a) {
    if (x->order != 2)
        return FAIL(POLYAD_ERROR_DATA, "a table with a row for each term is needed, not %s",
                    x->order ? shape_text(x->order, x->extent) : "one number");
    const int64_t columns = x->extent[1];
    const int64_t integers = input->is_polynomial ? columns - 1 : input->listed_order;
    if (integers == 0)
        return FAIL(POLYAD_ERROR_DATA, "each row needs exponents before its coefficient");
    if (integers != columns && integers != columns - 1)
        return FAIL(POLYAD_ERROR_DATA,
                    "each row needs %" PRId64
                    " indices and at most one value, but there are %" PRId64 " columns",
                    integers, columns);
    polyad_tensor table;
    polyad_tensor values;
    TRY(polyad_slice(x, 1, 0, integers, 1, &table));
    TRY(polyad_select(x, 1, columns - 1, &values));
    polyad_listing_options options = input->listing;
    options.counts_from_one = true;
    options.most_entries = MOST_TENSOR_ENTRIES;
    return (input->is_polynomial ? polyad_symmetric_from_polynomial
                                 : polyad_symmetric_from_indices)(
        &table, integers < columns ? &values : NULL, &options, a);
}

polyad_status symmetric_of(const polyad_tensor *x, const symmetric_input *input,
                           polyad_symmetric *a) {
    if (!input->is_polynomial && !input->listed_order) {
        if (input->listing.dimension || input->listing.adds_repeats)
            return FAIL(POLYAD_ERROR_ARGUMENT,
                        "--dimension and --add-repeats need --indices or --polynomial");
        return input->packed_order ? of_packed(x, input, a) : of_dense(x, input, a);
    }
    if ((input->is_polynomial && input->listed_order) || input->packed_order || input->symmetrize ||
        input->is_stack)
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "--polynomial and --indices go neither together nor with "
                    "--packed, --symmetrize or --stack");
    return of_terms(x, input, a);
}
