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

polyad_tensor pd_parts_view(const polyad_tensor *x) {
    polyad_tensor view = pd_repeated(x, x->order, pd_parts(x->type));
    view.type = pd_real_type(x->type);
    for (int n = 0; n < x->order; n++)
        view.stride[n] *= pd_parts(x->type);
    view.stride[x->order] = 1;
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
    PD_REQUIRE(index >= 0 && index < x->extent[mode],
               "index %" PRId64 " lies outside mode %d, of extent %" PRId64, index, mode,
               x->extent[mode]);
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
