#include "decomp/input.h"

#include "tensor/linalg/matrix.h"

#include <polyad/tensor/arithmetic.h>

#include <math.h>

static polyad_status check_norm(const char *name, const polyad_tensor *x, double norm) {
    if (isfinite(norm))
        return POLYAD_OK;
    PD_TRY(pd_check_finite(name, x));
    return PD_FAIL(POLYAD_ERROR_DATA, "the norm of %s overflows", name);
}

// In two steps, since the factor itself may not fit the type.
static void scale_by_square(double root, const polyad_tensor *x) {
    pd_scale(root, x, x);
    pd_scale(root, x, x);
}

polyad_status pd_check_decomposable(const polyad_tensor *x) {
    PD_TRY(pd_check_tensor("x", x));
    PD_REQUIRE(x->order > 0 && polyad_tensor_size(x) > 0, "x is %s, which has nothing to decompose",
               PD_SHAPE(x));
    return POLYAD_OK;
}

polyad_status pd_dense_input_of(pd_scope *scope, const polyad_tensor *x, pd_dense_input *input) {
    PD_TRY(pd_check_decomposable(x));
    return pd_dense_input_with(scope, x, pd_norm(x), input);
}

polyad_status pd_dense_input_with(pd_scope *scope, const polyad_tensor *x, double norm,
                                  pd_dense_input *input) {
    *input = (pd_dense_input){.tensor = pd_view(x), .unit = 1, .norm = norm};
    PD_TRY(check_norm("x", x, input->norm));
    const double widest = pd_is_single(x->type) ? 1e8 : 1e60;
    if (input->norm == 0 || (input->norm < widest && input->norm > 1 / widest))
        return POLYAD_OK;
    input->unit = ldexp(1, ilogb(input->norm) / 2 * 2);
    input->norm /= input->unit;
    input->tensor = pd_scope_copy(scope, x->type, x);
    PD_TRY(scope->status);
    scale_by_square(1 / sqrt(input->unit), &input->tensor);
    return POLYAD_OK;
}

polyad_status pd_symmetric_input_of(pd_scope *scope, const polyad_symmetric *a, int lowest_order,
                                    bool takes_complex, pd_symmetric_input *input) {
    PD_TRY(pd_check_symmetric("a", a));
    PD_REQUIRE(takes_complex || !pd_is_complex(a->entries.type),
               "this decomposition takes real tensors, not %s", polyad_type_name(a->entries.type));
    PD_REQUIRE(a->order >= lowest_order && a->dimension > 0,
               "this decomposition needs order %d or more and a dimension, but a has order %d and "
               "dimension %" PRId64,
               lowest_order, a->order, a->dimension);
    *input = (pd_symmetric_input){
        .tensor = {.order = a->order,
                   .dimension = a->dimension,
                   .entries = pd_scope_copy(scope, pd_double_type(a->entries.type), &a->entries)}};
    PD_TRY(scope->status);
    PD_TRY(polyad_symmetric_norm(&input->tensor, &input->unit));
    PD_TRY(check_norm("the entries of a", &a->entries, input->unit));
    if (input->unit > 0)
        scale_by_square(1 / sqrt(input->unit), &input->tensor.entries);
    return POLYAD_OK;
}

double pd_error_from_squares(polyad_type type, double squared_error, double norm) {
    if (norm == 0)
        return 0;
    const double share = squared_error / norm / norm;
    return share > (pd_is_single(type) ? 1e-2 : 1e-7) ? sqrt(share) : -1;
}

static polyad_status check_range(const polyad_tensor *result) {
    if (pd_check_finite("the result", result) != POLYAD_OK)
        return PD_FAIL(POLYAD_ERROR_DATA, "the result overflows %s",
                       polyad_type_name(result->type));
    return POLYAD_OK;
}

polyad_status pd_restore_unit(double unit, const polyad_tensor *result) {
    if (unit == 1)
        return POLYAD_OK;
    scale_by_square(sqrt(unit), result);
    return check_range(result);
}

polyad_status pd_export(const polyad_tensor *x, double unit, polyad_type type, polyad_tensor *out) {
    PD_AUTO(polyad_tensor) scaled = {0};
    PD_TRY(polyad_scale((polyad_scalar){unit}, x, &scaled));
    PD_TRY(polyad_convert(&scaled, type, out));
    return check_range(out);
}
