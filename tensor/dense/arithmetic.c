#include "tensor/dense/check.h"
#include "tensor/linalg/matrix.h"
#include "tensor/products/labelled.h"

#include <polyad/tensor/arithmetic.h>

static polyad_status map(pd_elementwise operation, polyad_scalar alpha, const polyad_tensor *x,
                         polyad_scalar beta, const polyad_tensor *y, polyad_tensor *out) {
    const bool has_two = operation >= PD_COMBINE;
    PD_TRY(pd_check_tensor("x", x));
    if (has_two)
        PD_TRY(pd_check_like("y", y, x->type, x->order, x->extent));
    PD_TRY(pd_check_scalar("alpha", alpha, x->type));
    PD_TRY(pd_check_scalar("beta", beta, x->type));
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, x->type, x->order, x->extent, &result));
    PD_TRY(pd_check_in_place(&result, "x", x));
    if (has_two)
        PD_TRY(pd_check_in_place(&result, "y", y));
    pd_map_tensors(operation, pd_scalar_of(alpha), x, pd_scalar_of(beta), y, &result);
    return pd_output_close(&result, out);
}

static const polyad_scalar UNUSED = {0};

polyad_status polyad_scale(polyad_scalar alpha, const polyad_tensor *x, polyad_tensor *out) {
    return map(PD_SCALE, alpha, x, UNUSED, NULL, out);
}

polyad_status polyad_add(polyad_scalar alpha, const polyad_tensor *x, polyad_scalar beta,
                         const polyad_tensor *y, polyad_tensor *out) {
    return map(PD_COMBINE, alpha, x, beta, y, out);
}

polyad_status polyad_hadamard(const polyad_tensor *x, const polyad_tensor *y, polyad_tensor *out) {
    return map(PD_MULTIPLY, UNUSED, x, UNUSED, y, out);
}

polyad_status polyad_conjugate(const polyad_tensor *x, polyad_tensor *out) {
    return map(PD_CONJUGATE, UNUSED, x, UNUSED, NULL, out);
}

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

polyad_status polyad_dot(const polyad_tensor *x, const polyad_tensor *y, polyad_scalar *value) {
    PD_TRY(pd_check_tensor("x", x));
    PD_TRY(pd_check_like("y", y, x->type, x->order, x->extent));
    PD_REQUIRE_POINTER(value);
    *value = pd_public_scalar(pd_dot(x, y));
    return POLYAD_OK;
}

polyad_status polyad_norm(const polyad_tensor *x, double *norm) {
    PD_TRY(pd_check_tensor("x", x));
    PD_REQUIRE_POINTER(norm);
    *norm = pd_norm(x);
    return POLYAD_OK;
}
