// Sums over modes.
#include "tensor/products/labelled.h"

#include <polyad/tensor/arithmetic.h>

polyad_status polyad_sum(const polyad_tensor *x, int count, const int *modes, polyad_tensor *out) {
    PD_TRY(pd_check_tensor("x", x));
    PD_TRY(pd_check_modes(x, count, modes));
    pd_labels summed = 0;
    for (int i = 0; i < count; i++)
        summed |= pd_label_bit(modes[i]);
    const pd_labelled from = pd_label_modes(x);
    pd_labelled to = {.tensor.type = x->type};
    for (int n = 0; n < x->order; n++)
        if (!(summed & pd_label_bit(n)))
            pd_add_mode(&to, n, x->extent[n]);
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, x->type, to.tensor.order, to.tensor.extent, &result));
    PD_TRY(pd_check_apart(&result, "x", x));
    to.tensor = pd_view(&result);
    PD_TRY(pd_contract(&from, NULL, &to));
    return pd_output_close(&result, out);
}

polyad_status polyad_average(const polyad_tensor *x, int count, const int *modes,
                             polyad_tensor *out) {
    PD_TRY(polyad_sum(x, count, modes, out));
    double terms = 1;
    for (int i = 0; i < count; i++)
        terms *= (double)x->extent[modes[i]];
    pd_scalar number = 0;
    const polyad_tensor divisor = {.data = &number, .type = pd_real_type(x->type)};
    pd_set(divisor.type, &number, 0, terms);
    for (int part = 0; part < pd_parts(x->type); part++) {
        const polyad_tensor sums = pd_complex_part(out, part);
        pd_map_tensors(PD_DIVIDE, 0, &sums, 0, &divisor, &sums);
    }
    return POLYAD_OK;
}
