// Tensors inside the library, where shapes are known to be right.
#pragma once

#include "tensor/base/memory.h"
#include "tensor/engine/map.h"

// Uninitialized, row-major, with a check that the size is sane.
polyad_status pd_tensor_new(polyad_type type, int order, const int64_t *extent, polyad_tensor *out);

// An uninitialized row-major matrix or vector that the scope owns.
polyad_tensor pd_scope_matrix(pd_scope *scope, polyad_type type, int64_t rows, int64_t columns);
polyad_tensor pd_scope_vector(pd_scope *scope, polyad_type type, int64_t count);

// A row-major copy, of any type, that the scope owns.
polyad_tensor pd_scope_copy(pd_scope *scope, polyad_type type, const polyad_tensor *x);

bool pd_is_contiguous(const polyad_tensor *x); // and row-major

// x itself if it is row-major, or else such a copy that the scope owns.
polyad_tensor pd_contiguous(pd_scope *scope, const polyad_tensor *x);

// Hands over what `x` owns.
static inline polyad_tensor pd_take(polyad_tensor *x) {
    const polyad_tensor taken = *x;
    x->storage = NULL;
    return taken;
}

static inline polyad_tensor pd_view(const polyad_tensor *x) {
    polyad_tensor view = *x;
    view.storage = NULL;
    return view;
}

static inline polyad_tensor pd_vector_view(polyad_type type, const void *data, int64_t count) {
    return (polyad_tensor){
        .data = (void *)data, .type = type, .order = 1, .extent = {count}, .stride = {1}};
}

static inline polyad_tensor pd_transposed(const polyad_tensor *x) {
    return (polyad_tensor){.data = x->data,
                           .type = x->type,
                           .order = 2,
                           .extent = {x->extent[1], x->extent[0]},
                           .stride = {x->stride[1], x->stride[0]},
                           .read_only = x->read_only};
}

static inline polyad_tensor pd_range(const polyad_tensor *x, int mode, int64_t first,
                                     int64_t count) {
    polyad_tensor view = pd_view(x);
    if (count > 0 && x->data)
        view.data = pd_advance(x->type, x->data, first * x->stride[mode]);
    view.extent[mode] = count;
    return view;
}

// The view without one mode, at one of its indices.
polyad_tensor pd_select(const polyad_tensor *x, int mode, int64_t index);

// The view with a new mode, along which it repeats.
polyad_tensor pd_repeated(const polyad_tensor *x, int mode, int64_t extent);

// The real (0) or imaginary (1) parts of a complex tensor. A real one is its own part 0.
polyad_tensor pd_complex_part(const polyad_tensor *x, int part);

// Finds strides under which `view`, of x's size, has x's entries in row-major order, if it can.
bool pd_restride(const polyad_tensor *x, polyad_tensor *view);

static inline polyad_tensor pd_diagonal(const polyad_tensor *x) {
    return (polyad_tensor){.data = x->data,
                           .type = x->type,
                           .order = 1,
                           .extent = {pd_min(x->extent[0], x->extent[1])},
                           .stride = {x->stride[0] + x->stride[1]}};
}

void pd_set_identity(const polyad_tensor *x);

// Entries of float64 matrices, and of matrices of any type.
static inline double *pd_at(const polyad_tensor *x, int64_t row, int64_t column) {
    return (double *)x->data + row * x->stride[0] + column * x->stride[1];
}

static inline pd_scalar pd_entry(const polyad_tensor *x, int64_t row, int64_t column) {
    return pd_get(x->type, x->data, row * x->stride[0] + column * x->stride[1]);
}

static inline void pd_set_entry(const polyad_tensor *x, int64_t row, int64_t column,
                                pd_scalar value) {
    pd_set(x->type, x->data, row * x->stride[0] + column * x->stride[1], value);
}
