#include "cli/decompose/symmetric_input.h"

#include "cli/run/text.h"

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
}

void declare_stack(symmetric_input *input, command_spec *spec) {
    add_option(
        spec, (option_spec){.name = "stack",
                            .help = "the first mode counts tensors, even if the array is symmetric",
                            .flag = &input->is_stack});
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

polyad_status symmetric_of(const polyad_tensor *x, const symmetric_input *input,
                           polyad_symmetric *a) {
    return input->packed_order ? of_packed(x, input, a) : of_dense(x, input, a);
}
