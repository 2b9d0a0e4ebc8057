// Copying, converting and filling.
#include "tensor/dense/check.h"

polyad_status polyad_convert(const polyad_tensor *x, polyad_type type, polyad_tensor *out) {
    PD_TRY(pd_check_tensor("x", x));
    PD_REQUIRE(pd_is_complex(type) || !pd_is_complex(x->type),
               "converting %s to %s would drop the imaginary parts", polyad_type_name(x->type),
               polyad_type_name(type));
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, type, x->order, x->extent, &result));
    PD_TRY(pd_check_in_place(&result, "x", x));
    pd_copy(x, &result);
    return pd_output_close(&result, out);
}

polyad_status polyad_copy(const polyad_tensor *x, polyad_tensor *out) {
    PD_REQUIRE_POINTER(x);
    return polyad_convert(x, x->type, out);
}

polyad_status polyad_fill(polyad_scalar value, polyad_tensor *out) {
    PD_TRY(pd_check_output(out));
    PD_TRY(pd_check_scalar("value", value, out->type));
    pd_fill(pd_scalar_of(value), out);
    return POLYAD_OK;
}
