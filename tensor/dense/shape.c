#include "tensor/dense/shape.h"

#include <stdio.h>

pd_shape_text pd_describe_shape(int order, const int64_t *extent) {
    pd_shape_text shape = {.text = "a scalar"};
    for (int n = 0, used = 0; n < order; n++)
        used += snprintf(shape.text + used, sizeof shape.text - (size_t)used, "%s%" PRId64,
                         n ? " x " : "", extent[n]);
    return shape;
}

bool pd_same_entries(const polyad_tensor *x, const polyad_tensor *y) {
    bool same = x->data == y->data && x->type == y->type && x->order == y->order;
    for (int n = 0; same && n < x->order; n++)
        same = x->extent[n] == y->extent[n] && (x->extent[n] == 1 || x->stride[n] == y->stride[n]);
    return same;
}
