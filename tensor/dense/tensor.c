// Making, wrapping and freeing tensors.
#include "tensor/dense/tensor.h"

#include "tensor/dense/shape.h"

#include <stdlib.h>

size_t polyad_type_size(polyad_type type) {
    return pd_is_type(type) ? (size_t)pd_bytes(type) : 0;
}

const char *polyad_type_name(polyad_type type) {
    static const char *const NAMES[] = {"no type", "float32", "float64", "complex64", "complex128"};
    return NAMES[pd_is_type(type) ? type : POLYAD_NO_TYPE];
}

polyad_tensor polyad_tensor_view(polyad_type type, void *data, int order, const int64_t *extent,
                                 const int64_t *stride) {
    polyad_tensor view = {.data = data, .type = type, .order = order > 0 && !extent ? -1 : order};
    if (order > POLYAD_MAX_ORDER)
        return view;
    uint64_t dense_stride = 1; // wraps harmlessly for a size that the checks will refuse
    for (int n = view.order - 1; n >= 0; n--) {
        view.extent[n] = extent[n];
        view.stride[n] = stride ? stride[n] : (int64_t)dense_stride;
        dense_stride *= (uint64_t)pd_max(extent[n], 1);
    }
    return view;
}

polyad_tensor polyad_tensor_const_view(polyad_type type, const void *data, int order,
                                       const int64_t *extent, const int64_t *stride) {
    polyad_tensor view = polyad_tensor_view(type, (void *)data, order, extent, stride);
    view.read_only = true;
    return view;
}

polyad_tensor polyad_matrix_view(polyad_type type, void *data, int64_t rows, int64_t columns) {
    return (polyad_tensor){
        .data = data, .type = type, .order = 2, .extent = {rows, columns}, .stride = {columns, 1}};
}

polyad_tensor polyad_matrix_const_view(polyad_type type, const void *data, int64_t rows,
                                       int64_t columns) {
    return polyad_tensor_const_view(type, data, 2, (int64_t[]){rows, columns}, NULL);
}

int64_t polyad_tensor_size(const polyad_tensor *x) {
    uint64_t size = x->type != POLYAD_NO_TYPE;
    for (int n = 0; n < x->order && n < POLYAD_MAX_ORDER; n++)
        size *= (uint64_t)x->extent[n];
    return (int64_t)size;
}

static polyad_status make(polyad_type type, int order, const int64_t *extent, bool is_zero,
                          polyad_tensor *out) {
    polyad_tensor tensor = polyad_tensor_view(type, NULL, order, extent, NULL);
    PD_TRY(pd_check_shape("the new tensor", &tensor));
    PD_TRY((is_zero ? pd_allocate_zeros : pd_allocate)(
        polyad_tensor_size(&tensor), (size_t)pd_bytes(type), &tensor.storage, &tensor.data));
    *out = tensor;
    return POLYAD_OK;
}

polyad_status pd_tensor_new(polyad_type type, int order, const int64_t *extent,
                            polyad_tensor *out) {
    return make(type, order, extent, false, out);
}

polyad_status polyad_tensor_new(polyad_type type, int order, const int64_t *extent,
                                polyad_tensor *out) {
    PD_REQUIRE_POINTER(out);
    return make(type, order, extent, true, out);
}

void polyad_tensor_free(polyad_tensor *x) {
    if (x) {
        free(x->storage);
        *x = (polyad_tensor){0};
    }
}

polyad_tensor pd_scope_matrix(pd_scope *scope, polyad_type type, int64_t rows, int64_t columns) {
    void *data = pd_scope_array(scope, rows, (size_t)(columns * pd_bytes(type)));
    return polyad_matrix_view(type, data, rows, columns);
}

polyad_tensor pd_scope_vector(pd_scope *scope, polyad_type type, int64_t count) {
    return pd_vector_view(type, pd_scope_array(scope, count, (size_t)pd_bytes(type)), count);
}

polyad_tensor pd_scope_copy(pd_scope *scope, polyad_type type, const polyad_tensor *x) {
    void *data = pd_scope_array(scope, polyad_tensor_size(x), (size_t)pd_bytes(type));
    const polyad_tensor copy = polyad_tensor_view(type, data, x->order, x->extent, NULL);
    if (data)
        pd_copy(x, &copy);
    return copy;
}

bool pd_is_contiguous(const polyad_tensor *x) {
    const polyad_tensor dense = polyad_tensor_view(x->type, x->data, x->order, x->extent, NULL);
    return pd_same_entries(x, &dense);
}

polyad_tensor pd_contiguous(pd_scope *scope, const polyad_tensor *x) {
    return pd_is_contiguous(x) ? polyad_tensor_view(x->type, x->data, x->order, x->extent, NULL)
                               : pd_scope_copy(scope, x->type, x);
}
