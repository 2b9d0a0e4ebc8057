// Views: other shapes and strides over the same memory.
#include "tensor/dense/check.h"

static polyad_status give_view(const polyad_tensor *x, polyad_tensor result, polyad_tensor *view) {
    PD_REQUIRE_POINTER(view);
    result.storage = view == x ? x->storage : NULL;
    *view = result;
    return POLYAD_OK;
}

polyad_tensor pd_select(const polyad_tensor *x, int mode, int64_t index) {
    polyad_tensor view = pd_range(x, mode, index, 1);
    view.order--;
    for (int n = mode; n < view.order; n++) {
        view.extent[n] = x->extent[n + 1];
        view.stride[n] = x->stride[n + 1];
    }
    view.extent[view.order] = view.stride[view.order] = 0;
    return view;
}

polyad_tensor pd_repeated(const polyad_tensor *x, int mode, int64_t extent) {
    polyad_tensor view = pd_view(x);
    view.order++;
    for (int n = mode; n < x->order; n++) {
        view.extent[n + 1] = x->extent[n];
        view.stride[n + 1] = x->stride[n];
    }
    view.extent[mode] = extent;
    view.stride[mode] = 0;
    return view;
}

polyad_status polyad_slice(const polyad_tensor *x, int mode, int64_t start, int64_t count,
                           int64_t step, polyad_tensor *view) {
    PD_TRY(pd_check_tensor("x", x));
    PD_TRY(pd_check_mode(x, mode));
    PD_REQUIRE(count >= 0 && step != 0,
               "a slice needs a count of at least 0 and a nonzero step, not %" PRId64
               " and %" PRId64,
               count, step);
    const double last = (double)start + ((double)count - 1) * (double)step;
    const int64_t extent = x->extent[mode];
    PD_REQUIRE(count == 0 || (start >= 0 && start < extent && last >= 0 && last < (double)extent),
               "indices %" PRId64 " to %.0f lie outside mode %d, of extent %" PRId64, start, last,
               mode, extent);
    polyad_tensor result = pd_range(x, mode, start, count);
    if (count > 1)
        result.stride[mode] *= step;
    return give_view(x, result, view);
}

polyad_status polyad_select(const polyad_tensor *x, int mode, int64_t index, polyad_tensor *view) {
    PD_TRY(pd_check_tensor("x", x));
    PD_TRY(pd_check_mode(x, mode));
    PD_TRY(pd_check_index(x, mode, index));
    return give_view(x, pd_select(x, mode, index), view);
}

polyad_status polyad_permute(const polyad_tensor *x, const int *modes, polyad_tensor *view) {
    PD_TRY(pd_check_tensor("x", x));
    PD_TRY(pd_check_modes(x, x->order, modes));
    polyad_tensor result = *x;
    for (int n = 0; n < x->order; n++) {
        result.extent[n] = x->extent[modes[n]];
        result.stride[n] = x->stride[modes[n]];
    }
    return give_view(x, result, view);
}

polyad_status polyad_diagonal(const polyad_tensor *x, int mode, int other_mode,
                              polyad_tensor *view) {
    PD_TRY(pd_check_tensor("x", x));
    PD_TRY(pd_check_modes(x, 2, (int[]){mode, other_mode}));
    const int kept = mode < other_mode ? mode : other_mode;
    polyad_tensor result = pd_select(x, mode + other_mode - kept, 0);
    result.extent[kept] = pd_min(x->extent[mode], x->extent[other_mode]);
    result.stride[kept] = x->stride[mode] + x->stride[other_mode];
    return give_view(x, result, view);
}

polyad_status polyad_broadcast(const polyad_tensor *x, int order, const int64_t *extent,
                               polyad_tensor *view) {
    PD_TRY(pd_check_tensor("x", x));
    polyad_tensor result = polyad_tensor_const_view(x->type, x->data, order, extent, NULL);
    PD_TRY(pd_check_shape("the new shape", &result));
    bool fits = order >= x->order;
    for (int n = 0; fits && n < order; n++) {
        const int old = n - (order - x->order);
        const bool repeats = old < 0 || x->extent[old] == 1;
        fits = repeats || x->extent[old] == extent[n];
        result.stride[n] = repeats ? 0 : x->stride[old];
    }
    PD_REQUIRE(fits, "x is %s and cannot be broadcast to %s", PD_SHAPE(x), PD_SHAPE(&result));
    return give_view(x, result, view);
}

polyad_tensor pd_complex_part(const polyad_tensor *x, int part) {
    polyad_tensor view = pd_view(x);
    view.type = pd_real_type(x->type);
    view.data = x->data ? pd_advance(view.type, x->data, part) : NULL;
    for (int n = 0; n < x->order; n++)
        view.stride[n] *= pd_parts(x->type);
    return view;
}

polyad_status polyad_real_part(const polyad_tensor *x, polyad_tensor *view) {
    PD_TRY(pd_check_tensor("x", x));
    return give_view(x, pd_complex_part(x, 0), view);
}

polyad_status polyad_imaginary_part(const polyad_tensor *x, polyad_tensor *view) {
    static const union {
        float single;
        double wide;
    } ZERO = {.wide = 0};
    static const int64_t REPEATED[POLYAD_MAX_ORDER] = {0};
    PD_TRY(pd_check_tensor("x", x));
    return give_view(x,
                     pd_is_complex(x->type)
                         ? pd_complex_part(x, 1)
                         : polyad_tensor_const_view(x->type, &ZERO, x->order, x->extent, REPEATED),
                     view);
}

// Each new mode has to fit inside one run of old modes that continue each other.
bool pd_restride(const polyad_tensor *x, polyad_tensor *view) {
    int old = x->order;
    int64_t room = 1;
    int64_t stride = 1;
    for (int n = view->order - 1; n >= 0 && polyad_tensor_size(x) > 0; n--) {
        while (room % view->extent[n] != 0 && old-- > 0) {
            if (room == 1)
                stride = x->stride[old];
            else if (x->extent[old] > 1 && x->stride[old] != stride * room)
                return false;
            room *= x->extent[old];
        }
        view->stride[n] = stride;
        stride *= view->extent[n];
        room /= view->extent[n];
    }
    return true;
}

polyad_status polyad_reshape(const polyad_tensor *x, int order, const int64_t *extent,
                             polyad_tensor *view) {
    PD_TRY(pd_check_tensor("x", x));
    polyad_tensor result = polyad_tensor_view(x->type, x->data, order, extent, NULL);
    int inferred = 0;
    while (inferred < result.order && inferred < POLYAD_MAX_ORDER && result.extent[inferred] != -1)
        inferred++;
    const bool infers = inferred < result.order && inferred < POLYAD_MAX_ORDER;
    if (infers)
        result.extent[inferred] = 1;
    PD_TRY(pd_check_shape("the new shape", &result));
    if (infers && polyad_tensor_size(&result) > 0)
        result.extent[inferred] = polyad_tensor_size(x) / polyad_tensor_size(&result);
    PD_REQUIRE(polyad_tensor_size(&result) == polyad_tensor_size(x), "x is %s and cannot become %s",
               PD_SHAPE(x), pd_describe_shape(order, extent).text);
    PD_REQUIRE(pd_restride(x, &result), "the strides of x allow no view as %s; copy it first",
               PD_SHAPE(&result));
    result.read_only = x->read_only;
    return give_view(x, result, view);
}
