#include "cli/decompose/symmetric_input.h"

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

polyad_status symmetric_of(const polyad_tensor *x, const symmetric_input *input,
                           polyad_symmetric *a) {
    if (input->packed_order == 0 && input->symmetrize)
        return polyad_symmetrize(x, a);
    if (input->packed_order == 0) {
        const polyad_status status = polyad_symmetric_pack(x, a);
        return status == POLYAD_ERROR_DATA
                   ? FAIL(status, "%s (see --symmetrize)", polyad_last_error())
                   : status;
    }
    *a = (polyad_symmetric){.order = (int)MIN(input->packed_order, POLYAD_MAX_ORDER + 1),
                            .dimension = 1};
    const int64_t size = polyad_tensor_size(x);
    for (int64_t held = 0; (held = polyad_symmetric_size(a->order, a->dimension)) != size;
         a->dimension++)
        if (held < 0 || held > size)
            return FAIL(POLYAD_ERROR_DATA,
                        "no packed tensor of order %" PRId64 " has %" PRId64 " entries",
                        input->packed_order, size);
    return polyad_reshape(x, 1, &size, &a->entries);
}
