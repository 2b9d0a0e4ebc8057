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
