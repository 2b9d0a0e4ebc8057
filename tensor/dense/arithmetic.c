// Element-wise arithmetic.
#include "tensor/dense/check.h"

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
    const polyad_type type = operation == PD_MODULUS ? pd_real_type(x->type) : x->type;
    PD_TRY(pd_output_open(out, type, x->order, x->extent, &result));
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

polyad_status polyad_subtract(const polyad_tensor *x, const polyad_tensor *y, polyad_tensor *out) {
    return map(PD_SUBTRACT, UNUSED, x, UNUSED, y, out);
}

polyad_status polyad_divide(const polyad_tensor *x, const polyad_tensor *y, polyad_tensor *out) {
    return map(PD_DIVIDE, UNUSED, x, UNUSED, y, out);
}

polyad_status polyad_absolute(const polyad_tensor *x, polyad_tensor *out) {
    PD_REQUIRE_POINTER(x);
    return map(pd_is_complex(x->type) ? PD_MODULUS : PD_ABSOLUTE, UNUSED, x, UNUSED, NULL, out);
}
