#include "tensor/linalg/matrix.h"

#include "tensor/engine/product.h"

#include <math.h>
#include <string.h>

enum {
    BATCH = 256
}; // columns or slices whose factors are held at a time

polyad_status pd_matmul_with(unsigned flags, const polyad_tensor *a, const polyad_tensor *b,
                             const polyad_tensor *c) {
    pd_product product;
    pd_product_start(&product, c->type, a->data, b->data, c->data);
    product.conjugate_a = pd_is_complex(c->type) && flags & PD_CONJUGATE_A;
    product.conjugate_b = pd_is_complex(c->type) && flags & PD_CONJUGATE_B;
    product.accumulate = flags & PD_ACCUMULATE;
    pd_product_add(&product,
                   (pd_loop){.extent = c->extent[0], .stride = {a->stride[0], 0, c->stride[0]}},
                   false);
    pd_product_add(&product,
                   (pd_loop){.extent = c->extent[1], .stride = {0, b->stride[1], c->stride[1]}},
                   false);
    pd_product_add(&product,
                   (pd_loop){.extent = a->extent[1], .stride = {a->stride[1], b->stride[0], 0}},
                   true);
    return pd_product_run(&product);
}

polyad_status pd_matmul(const polyad_tensor *a, const polyad_tensor *b, const polyad_tensor *c) {
    return pd_matmul_with(0, a, b, c);
}

polyad_status pd_adjoint_matmul(const polyad_tensor *a, const polyad_tensor *b,
                                const polyad_tensor *c) {
    const polyad_tensor transposed = pd_transposed(a);
    return pd_matmul_with(PD_CONJUGATE_A, &transposed, b, c);
}

polyad_status pd_matmul_adjoint(const polyad_tensor *a, const polyad_tensor *b,
                                const polyad_tensor *c) {
    const polyad_tensor transposed = pd_transposed(b);
    return pd_matmul_with(PD_CONJUGATE_B, a, &transposed, c);
}

void pd_scale_mode(const polyad_tensor *x, int mode, const double *factors,
                   const polyad_tensor *out) {
    pd_scalar converted[BATCH];
    for (int64_t first = 0; first < x->extent[mode]; first += BATCH) {
        const int64_t count = pd_min(BATCH, x->extent[mode] - first);
        for (int64_t i = 0; i < count; i++)
            pd_set(x->type, converted, i, factors[first + i]);
        polyad_tensor spread = {.data = converted, .type = x->type};
        spread.stride[mode] = 1;
        const polyad_tensor from = pd_range(x, mode, first, count);
        const polyad_tensor to = pd_range(out, mode, first, count);
        pd_map_tensors(PD_MULTIPLY, 0, &from, 0, &spread, &to);
    }
}

void pd_scale(pd_scalar factor, const polyad_tensor *x, const polyad_tensor *out) {
    pd_map_tensors(PD_SCALE, factor, x, 0, NULL, out);
}

void pd_conjugate(const polyad_tensor *x) {
    if (pd_is_complex(x->type))
        pd_map_tensors(PD_CONJUGATE, 0, x, 0, NULL, x);
}

// It reads x in the order of its rows, unless a sum of squares leaves the range of a double.
static void column_norms(const polyad_tensor *x, double *norms) {
    pd_scalar sums[BATCH];
    memset(sums, 0, (size_t)x->extent[1] * sizeof *sums);
    const bool goes_by_rows = x->stride[1] == 1 && x->extent[1] > 1 && x->extent[0] > 0;
    if (goes_by_rows)
        pd_kernels_for(x->type)->sum_across_rows(&(pd_strip){.rows = x->extent[0],
                                                             .count = x->extent[1],
                                                             .a = x->data,
                                                             .b = x->data,
                                                             .c = sums,
                                                             .row = {x->stride[0], x->stride[0]},
                                                             .step = {1, 1, 1},
                                                             .conjugate_b = true});
    for (int64_t j = 0; j < x->extent[1]; j++) {
        const double squares = creal(pd_get(pd_double_type(x->type), sums, j));
        if (squares > 0x1p-900 && squares < INFINITY) {
            norms[j] = sqrt(squares);
        } else {
            const polyad_tensor column = pd_select(x, 1, j);
            norms[j] = pd_norm(&column);
        }
    }
}

void pd_normalize_columns(const polyad_tensor *x, double *norms) {
    for (int64_t first = 0; first < x->extent[1]; first += BATCH) {
        const polyad_tensor part = pd_range(x, 1, first, pd_min(BATCH, x->extent[1] - first));
        double factors[BATCH];
        column_norms(&part, norms + first);
        for (int64_t j = 0; j < part.extent[1]; j++)
            factors[j] = norms[first + j] >= DBL_MIN ? 1 / norms[first + j] : 1;
        pd_scale_mode(&part, 1, factors, &part);
    }
}
