// The public matrix product, as loops for the product engine.
#include "tensor/engine/product.h"
#include "tensor/linalg/stack.h"

#include <polyad/tensor/linalg.h>

static const double OPERATIONS_BETWEEN_ASKING = 1e9; // whether the caller wants to end

// An operand's two modes: the one that the result keeps, which a vector lacks, and the summed one.
typedef struct {
    pd_stacked stacked;
    int64_t kept, kept_stride, summed, summed_stride;
} factor;

static polyad_status factor_of(const char *name, const polyad_tensor *x, polyad_form form,
                               bool is_left, factor *f) {
    PD_REQUIRE((unsigned)form <= POLYAD_ADJOINT, "there is no form %d", (int)form);
    PD_REQUIRE(x->order > 0, "%s must be a vector, a matrix or a stack, but has order 0", name);
    const bool sums_last = x->order == 1 || is_left == (form == POLYAD_PLAIN);
    const int summed = x->order - (sums_last ? 1 : 2);
    const int kept = x->order - (sums_last ? 2 : 1);
    *f = (factor){.stacked = {.tensor = x, .modes = x->order == 1 ? 1 : 2},
                  .kept = kept < 0 ? 1 : x->extent[kept],
                  .kept_stride = kept < 0 ? 0 : x->stride[kept],
                  .summed = x->extent[summed],
                  .summed_stride = x->stride[summed]};
    return POLYAD_OK;
}

// Runs the product, which lacks its stack's longest loop, on pieces of that loop.
static polyad_status run_in_pieces(const pd_product *product, pd_loop longest, double operations) {
    const int64_t piece = (int64_t)(OPERATIONS_BETWEEN_ASKING / (operations + 1)) + 1;
    for (int64_t first = 0; first < longest.extent; first += piece) {
        PD_TRY(pd_check_interruption());
        pd_product part = *product;
        if (first > 0) {
            part.a = pd_advance(part.type, part.a, first * longest.stride[PD_A]);
            part.b = pd_advance(part.type, part.b, first * longest.stride[PD_B]);
            part.c = pd_advance(part.type, part.c, first * longest.stride[PD_C]);
        }
        pd_loop loop = longest;
        loop.extent = pd_min(piece, longest.extent - first);
        pd_product_add(&part, loop, false);
        PD_TRY(pd_product_run(&part));
    }
    return POLYAD_OK;
}

static polyad_status multiply(const factor *a, const factor *b, const pd_stack_shape *shape,
                              const polyad_tensor *c, pd_product *product) {
    const int64_t row = a->stacked.modes == 2 ? c->stride[shape->order] : 0;
    const int64_t step = b->stacked.modes == 2 ? c->stride[c->order - 1] : 0;
    pd_product_add(product, (pd_loop){.extent = a->kept, .stride = {a->kept_stride, 0, row}},
                   false);
    pd_product_add(product, (pd_loop){.extent = b->kept, .stride = {0, b->kept_stride, step}},
                   false);
    pd_product_add(product,
                   (pd_loop){.extent = a->summed, .stride = {a->summed_stride, b->summed_stride}},
                   true);
    pd_loop longest = {.extent = 1};
    for (int n = 0; n < shape->order; n++) {
        const pd_loop loop = {.extent = shape->extent[n],
                              .stride = {pd_stack_stride(a->stacked, shape, n),
                                         pd_stack_stride(b->stacked, shape, n), c->stride[n]}};
        pd_product_add(product, loop.extent > longest.extent ? longest : loop, false);
        longest = loop.extent > longest.extent ? loop : longest;
    }
    return run_in_pieces(product, longest,
                         (double)polyad_tensor_size(c) / (double)longest.extent *
                             (double)a->summed);
}

polyad_status polyad_matmul(const polyad_tensor *a, polyad_form a_form, const polyad_tensor *b,
                            polyad_form b_form, polyad_tensor *out) {
    PD_TRY(pd_check_tensor("a", a));
    PD_TRY(pd_check_type("b", b, a->type));
    factor left;
    factor right;
    PD_TRY(factor_of("a", a, a_form, true, &left));
    PD_TRY(factor_of("b", b, b_form, false, &right));
    PD_REQUIRE(left.summed == right.summed,
               "in their forms, a (%s) has %" PRId64 " columns, but b (%s) has %" PRId64 " rows",
               PD_SHAPE(a), left.summed, PD_SHAPE(b), right.summed);
    pd_stack_shape shape;
    PD_TRY(
        pd_broadcast_stacks(left.stacked, right.stacked, (a->order > 1) + (b->order > 1), &shape));
    pd_stack_shape whole = shape;
    if (a->order > 1)
        whole.extent[whole.order++] = left.kept;
    if (b->order > 1)
        whole.extent[whole.order++] = right.kept;
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, a->type, whole.order, whole.extent, &result));
    PD_TRY(pd_check_apart(&result, "a", a));
    PD_TRY(pd_check_apart(&result, "b", b));
    pd_product product;
    pd_product_start(&product, a->type, a->data, b->data, result.data);
    product.conjugate_a = pd_is_complex(a->type) && a_form == POLYAD_ADJOINT;
    product.conjugate_b = pd_is_complex(a->type) && b_form == POLYAD_ADJOINT;
    if (polyad_tensor_size(&result) > 0)
        PD_TRY(multiply(&left, &right, &shape, &result, &product));
    return pd_output_close(&result, out);
}
