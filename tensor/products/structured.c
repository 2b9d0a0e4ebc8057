// Outer, Kronecker and Khatri-Rao products, and MTTKRP, as in Kolda and Bader (2009). For mode n,
//     mttkrp[i_n, r] = sum over the other indices of x[i_0, i_1, ...] times the product, over the
//                      modes m other than n, of factor_m[i_m, r].
#include "tensor/products/labelled.h"

// Every entry of a times every entry of b, in modes of their own or sharing the output's.
static polyad_status multiply_spread(const polyad_tensor *a, const polyad_tensor *b,
                                     bool interleaves, int order, const int64_t *extent,
                                     polyad_tensor *out) {
    PD_AUTO(polyad_tensor) c = {0};
    PD_TRY(pd_output_open(out, a->type, order, extent, &c));
    PD_TRY(pd_check_apart(&c, "a", a));
    PD_TRY(pd_check_apart(&c, "b", b));
    pd_nest nest = {0};
    for (int n = 0; n < b->order; n++)
        pd_nest_add(&nest, (pd_loop){.extent = b->extent[n],
                                     .stride = {0, b->stride[n],
                                                c.stride[interleaves ? n : a->order + n]}});
    for (int n = 0; n < a->order; n++)
        pd_nest_add(&nest, (pd_loop){.extent = a->extent[n],
                                     .stride = {a->stride[n], 0,
                                                c.stride[n] * (interleaves ? b->extent[n] : 1)}});
    pd_map_run(&(pd_map){.operation = PD_MULTIPLY,
                         .a_type = a->type,
                         .type = a->type,
                         .a = a->data,
                         .b = b->data,
                         .c = c.data},
               &nest);
    return pd_output_close(&c, out);
}

// Saturates, so that the output's own check refuses it.
static int64_t product_of(int64_t a, int64_t b) {
    int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

polyad_status polyad_outer(const polyad_tensor *a, const polyad_tensor *b, polyad_tensor *out) {
    PD_TRY(pd_check_tensor("a", a));
    PD_TRY(pd_check_type("b", b, a->type));
    const int order = a->order + b->order;
    PD_REQUIRE(order <= POLYAD_MAX_ORDER,
               "the outer product would have order %d, past the limit of %d", order,
               POLYAD_MAX_ORDER);
    int64_t extent[POLYAD_MAX_ORDER];
    for (int n = 0; n < order; n++)
        extent[n] = n < a->order ? a->extent[n] : b->extent[n - a->order];
    return multiply_spread(a, b, false, order, extent, out);
}

polyad_status polyad_kronecker(const polyad_tensor *a, const polyad_tensor *b, polyad_tensor *out) {
    PD_TRY(pd_check_tensor("a", a));
    PD_TRY(pd_check_type("b", b, a->type));
    PD_TRY(pd_check_order("b", b, a->order));
    int64_t extent[POLYAD_MAX_ORDER];
    for (int n = 0; n < a->order; n++)
        extent[n] = product_of(a->extent[n], b->extent[n]);
    return multiply_spread(a, b, true, a->order, extent, out);
}

// Checks matrix number `mode` against the first, and labels its rows with that number.
static polyad_status label_factor(const polyad_tensor *factor, const polyad_tensor *first, int mode,
                                  pd_labelled *labelled) {
    PD_TRY(pd_check_order("each factor", factor, 2));
    PD_TRY(pd_check_type("each factor", factor, first->type));
    PD_REQUIRE(factor->extent[1] == first->extent[1],
               "factor %d has %" PRId64 " columns, and another %" PRId64, mode, factor->extent[1],
               first->extent[1]);
    *labelled = pd_label_factor(factor, mode);
    return POLYAD_OK;
}

polyad_status polyad_khatri_rao(int count, const polyad_tensor *matrices, polyad_tensor *out) {
    PD_REQUIRE(count >= 1 && count < POLYAD_MAX_ORDER,
               "a Khatri-Rao product takes 1 to %d matrices, not %d", POLYAD_MAX_ORDER - 1, count);
    PD_REQUIRE_POINTER(matrices);
    pd_labelled operands[POLYAD_MAX_ORDER];
    pd_labelled spread = {.tensor.type = matrices->type};
    int64_t rows = 1;
    for (int n = 0; n < count; n++) {
        PD_TRY(label_factor(&matrices[n], matrices, n, &operands[n]));
        pd_add_mode(&spread, n, matrices[n].extent[0]);
        rows = product_of(rows, matrices[n].extent[0]);
    }
    pd_add_mode(&spread, PD_RANK_LABEL, matrices->extent[1]);
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, matrices->type, 2, (int64_t[]){rows, matrices->extent[1]}, &result));
    for (int n = 0; n < count; n++)
        PD_TRY(pd_check_apart(&result, "a factor", &matrices[n]));
    spread.tensor.data = result.data;
    pd_restride(&result, &spread.tensor); // splitting a mode always works
    PD_TRY(pd_contract_all(count, operands, NULL, &spread));
    return pd_output_close(&result, out);
}

polyad_status polyad_mttkrp(const polyad_tensor *x, const polyad_tensor *factors, int mode,
                            polyad_tensor *out) {
    PD_TRY(pd_check_tensor("x", x));
    PD_TRY(pd_check_mode(x, mode));
    PD_REQUIRE(x->order >= 2, "MTTKRP needs a tensor of order 2 or more");
    PD_REQUIRE_POINTER(factors);
    const polyad_tensor *first = &factors[mode == 0];
    PD_TRY(pd_check_type("each factor", first, x->type));
    pd_labelled operands[POLYAD_MAX_ORDER] = {pd_label_modes(x)};
    for (int n = 0, count = 1; n < x->order; n++) {
        if (n == mode)
            continue;
        PD_TRY(label_factor(&factors[n], first, n, &operands[count++]));
        PD_REQUIRE(factors[n].extent[0] == x->extent[n],
                   "mode %d has extent %" PRId64 ", but its factor is %s", n, x->extent[n],
                   PD_SHAPE(&factors[n]));
    }
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(
        pd_output_open(out, x->type, 2, (int64_t[]){x->extent[mode], first->extent[1]}, &result));
    for (int i = 0; i < x->order; i++)
        PD_TRY(pd_check_apart(&result, i ? "a factor" : "x", &operands[i].tensor));
    const pd_labelled sums = pd_label_factor(&result, mode);
    PD_TRY(pd_contract_all(x->order, operands, NULL, &sums));
    return pd_output_close(&result, out);
}
