#include "tensor/dense/check.h"

#include "tensor/engine/product.h"

#include <math.h>
#include <stdio.h>

polyad_status pd_check_tensor(const char *name, const polyad_tensor *x) {
    PD_TRY(pd_check_shape(name, x));
    double span = 0;
    for (int n = 0; n < x->order; n++)
        span += fabs((double)x->stride[n]) * (double)pd_max(x->extent[n] - 1, 1);
    PD_REQUIRE(span <= 2 * PD_MOST_ENTRIES, "the strides of %s reach past the address space", name);
    PD_REQUIRE(x->data || polyad_tensor_size(x) == 0, "%s has no data", name);
    PD_REQUIRE((uintptr_t)x->data % (pd_is_single(x->type) ? 4 : 8) == 0,
               "the data of %s is not aligned for %s", name, polyad_type_name(x->type));
    return POLYAD_OK;
}

polyad_status pd_check_order(const char *name, const polyad_tensor *x, int order) {
    PD_TRY(pd_check_tensor(name, x));
    PD_REQUIRE(x->order == order, "%s must have order %d, but is %s", name, order, PD_SHAPE(x));
    return POLYAD_OK;
}

polyad_status pd_check_mode(const polyad_tensor *x, int mode) {
    PD_REQUIRE(mode >= 0 && mode < x->order,
               "a tensor of order %d has no mode %d (modes count from 0)", x->order, mode);
    return POLYAD_OK;
}

polyad_status pd_check_index(const polyad_tensor *x, int mode, int64_t index) {
    PD_REQUIRE(index >= 0 && index < x->extent[mode],
               "index %" PRId64 " lies outside mode %d, of extent %" PRId64, index, mode,
               x->extent[mode]);
    return POLYAD_OK;
}

polyad_status pd_check_modes(const polyad_tensor *x, int count, const int *modes) {
    PD_REQUIRE(count >= 0 && count <= x->order, "%d modes are listed for a tensor of order %d",
               count, x->order);
    PD_REQUIRE(modes || count == 0, "modes is NULL");
    unsigned seen = 0;
    for (int i = 0; i < count; i++) {
        PD_TRY(pd_check_mode(x, modes[i]));
        PD_REQUIRE(!(seen >> modes[i] & 1), "mode %d is listed twice", modes[i]);
        seen |= 1U << modes[i];
    }
    return POLYAD_OK;
}

polyad_status pd_check_type(const char *name, const polyad_tensor *x, polyad_type type) {
    PD_TRY(pd_check_tensor(name, x));
    PD_REQUIRE(x->type == type, "%s must be %s, but is %s", name, polyad_type_name(type),
               polyad_type_name(x->type));
    return POLYAD_OK;
}

polyad_status pd_check_scalar(const char *name, polyad_scalar value, polyad_type type) {
    PD_REQUIRE(value.im == 0 || pd_is_complex(type),
               "%s has an imaginary part, but the tensors are %s", name, polyad_type_name(type));
    return POLYAD_OK;
}

polyad_status pd_check_like(const char *name, const polyad_tensor *x, polyad_type type, int order,
                            const int64_t *extent) {
    PD_TRY(pd_check_type(name, x, type));
    bool same = x->order == order;
    for (int n = 0; same && n < order; n++)
        same = x->extent[n] == extent[n];
    PD_REQUIRE(same, "%s must be %s, but is %s", name, pd_describe_shape(order, extent).text,
               PD_SHAPE(x));
    return POLYAD_OK;
}

static polyad_status name_first_non_finite(const char *name, const polyad_tensor *x) {
    pd_nest nest = {.count = x->order};
    for (int n = 0; n < x->order; n++)
        nest.loop[x->order - 1 - n] = (pd_loop){.extent = x->extent[n], .stride = {x->stride[n]}};
    pd_cursor at;
    pd_cursor_start(&at, &nest, 0);
    pd_scalar value = pd_get(x->type, x->data, 0);
    while (isfinite(creal(value)) && isfinite(cimag(value)) && pd_cursor_next(&at))
        value = pd_get(x->type, x->data, at.offset[PD_A]);
    pd_shape_text indices = {.text = ""};
    for (int n = 0, used = 0; n < x->order; n++)
        used += snprintf(indices.text + used, sizeof indices.text - (size_t)used, "%s%" PRId64,
                         n ? ", " : "", at.index[x->order - 1 - n]);
    return PD_FAIL(POLYAD_ERROR_DATA, "%s[%s] is %s", name, indices.text,
                   isnan(creal(value)) || isnan(cimag(value)) ? "NaN" : "infinite");
}

// Zero times a finite number is zero, and times any other is NaN.
polyad_status pd_check_finite(const char *name, const polyad_tensor *x) {
    const pd_scalar zero = 0;
    pd_scalar sum = 0;
    pd_product product;
    pd_product_start(&product, x->type, x->data, &zero, &sum);
    for (int n = 0; n < x->order; n++)
        pd_product_add(&product, (pd_loop){.extent = x->extent[n], .stride = {x->stride[n]}}, true);
    PD_TRY(pd_product_run(&product));
    return pd_get(x->type, &sum, 0) == 0 ? POLYAD_OK : name_first_non_finite(name, x);
}

// True unless each stride clears all that the smaller ones span.
static bool may_repeat_entries(const polyad_tensor *x) {
    for (int n = 0; n < x->order; n++) {
        int64_t span = 0;
        for (int m = 0; m < x->order; m++)
            if (m != n && pd_abs(x->stride[m]) <= pd_abs(x->stride[n]))
                span += pd_abs(x->stride[m]) * (x->extent[m] - 1);
        if (x->extent[n] > 1 && span >= pd_abs(x->stride[n]))
            return polyad_tensor_size(x) > 0;
    }
    return false;
}

static polyad_status check_writable(const polyad_tensor *out) {
    PD_REQUIRE(!out->read_only, "out is read-only");
    PD_REQUIRE(!may_repeat_entries(out), "the strides of out make its entries overlap");
    return POLYAD_OK;
}

polyad_status pd_check_output(const polyad_tensor *out) {
    PD_TRY(pd_check_tensor("out", out));
    return check_writable(out);
}

polyad_status pd_output_open(const polyad_tensor *out, polyad_type type, int order,
                             const int64_t *extent, polyad_tensor *result) {
    PD_REQUIRE_POINTER(out);
    if (out->type == POLYAD_NO_TYPE)
        return pd_tensor_new(type, order, extent, result);
    PD_TRY(pd_check_like("out", out, type, order, extent));
    PD_TRY(check_writable(out));
    *result = *out;
    result->storage = NULL;
    return POLYAD_OK;
}

polyad_status pd_output_close(polyad_tensor *result, polyad_tensor *out) {
    if (result->storage)
        *out = pd_take(result);
    return POLYAD_OK;
}

polyad_status pd_check_apart(const polyad_tensor *result, const char *name,
                             const polyad_tensor *input) {
    PD_REQUIRE(result->storage || !pd_overlap(result, input), "out overlaps %s", name);
    return POLYAD_OK;
}

polyad_status pd_check_in_place(const polyad_tensor *result, const char *name,
                                const polyad_tensor *input) {
    return pd_same_entries(result, input) ? POLYAD_OK : pd_check_apart(result, name, input);
}
