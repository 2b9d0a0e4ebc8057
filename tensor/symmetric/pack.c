// From dense tensors to packed ones.
#include "tensor/symmetric/average.h"
#include "tensor/symmetric/symmetric.h"

static polyad_status check_asymmetry(polyad_type type, int64_t count, const double *asymmetry) {
    for (int64_t k = 0; k < count; k++) {
        if (asymmetry[k] <= pd_asymmetry_allowed(type))
            continue;
        if (count == 1)
            return PD_FAIL(
                POLYAD_ERROR_DATA,
                "x is not symmetric: it differs from its symmetric part by %.2g of its norm",
                asymmetry[k]);
        return PD_FAIL(POLYAD_ERROR_DATA,
                       "x[%" PRId64
                       "] is not symmetric: it differs from its symmetric part by %.2g of its norm",
                       k, asymmetry[k]);
    }
    return POLYAD_OK;
}

static bool are_many_and_small(const polyad_tensor *stack) {
    return stack->extent[0] >= 16 && stack->extent[1] <= 32 &&
           polyad_tensor_size(stack) / stack->extent[0] <= 4096;
}

static polyad_status symmetrize_rows(const polyad_tensor *dense, const polyad_symmetric *result,
                                     bool checks) {
    const polyad_tensor packed = pd_stack_rows(result);
    if (polyad_tensor_size(dense) == 0)
        return POLYAD_OK;
    if (dense->order == 1) { // scalars have no fibres
        const polyad_tensor column = pd_select(&packed, 1, 0);
        pd_copy(dense, &column);
        return POLYAD_OK;
    }
    const int64_t count = dense->extent[0];
    const bool is_new = result->entries.storage; // a refusal leaves the caller's output untouched
    PD_AUTO(pd_scope) scope = {0};
    const pd_averages averages = {
        .dense = *dense,
        .packed = is_new ? packed : pd_scope_matrix(&scope, packed.type, count, packed.extent[1]),
        .asymmetry = checks ? pd_scope_array(&scope, count, sizeof(double)) : NULL};
    PD_TRY(scope.status);
    PD_TRY(are_many_and_small(dense) ? pd_average_by_table(&averages)
                                     : pd_average_by_fibres(&averages));
    if (checks)
        PD_TRY(check_asymmetry(packed.type, count, averages.asymmetry));
    if (!is_new)
        pd_copy(&averages.packed, &packed);
    return POLYAD_OK;
}

static polyad_status pack(const polyad_tensor *x, bool is_stack, bool checks,
                          polyad_symmetric *out) {
    PD_TRY(pd_check_tensor("x", x));
    PD_REQUIRE(x->order >= is_stack, "a stack needs a first mode that counts its tensors");
    PD_REQUIRE(is_stack || x->order < POLYAD_MAX_ORDER, "x has order %d; packing takes at most %d",
               x->order, POLYAD_MAX_ORDER - 1);
    const polyad_tensor dense = is_stack ? pd_view(x) : pd_repeated(x, 0, 1);
    for (int n = 2; n < dense.order; n++)
        PD_REQUIRE(dense.extent[n] == dense.extent[1],
                   "a symmetric tensor has equal extents, but x is %s", PD_SHAPE(x));
    if (checks)
        PD_TRY(pd_check_finite("x", x));
    PD_AUTO(polyad_symmetric) result = {0};
    PD_TRY(pd_symmetric_open(out, x->type, is_stack ? x->extent[0] : PD_NOT_A_STACK,
                             dense.order - 1, dense.order > 1 ? dense.extent[1] : 0, &result));
    PD_TRY(pd_check_apart(&result.entries, "x", x));
    PD_TRY(symmetrize_rows(&dense, &result, checks));
    return pd_symmetric_close(&result, out);
}

polyad_status polyad_symmetric_pack(const polyad_tensor *x, polyad_symmetric *out) {
    return pack(x, false, true, out);
}

polyad_status polyad_symmetric_pack_stack(const polyad_tensor *x, polyad_symmetric *out) {
    return pack(x, true, true, out);
}

polyad_status polyad_symmetrize(const polyad_tensor *x, polyad_symmetric *out) {
    return pack(x, false, false, out);
}

polyad_status polyad_symmetrize_stack(const polyad_tensor *x, polyad_symmetric *out) {
    return pack(x, true, false, out);
}
