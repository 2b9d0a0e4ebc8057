// Multiples and sums of symmetric tensors, which are those of their distinct entries.
#include "tensor/symmetric/symmetric.h"

#include <polyad/tensor/arithmetic.h>

polyad_status polyad_symmetric_scale(polyad_scalar alpha, const polyad_symmetric *a,
                                     polyad_symmetric *out) {
    PD_TRY(pd_check_stack("a", a));
    PD_AUTO(polyad_symmetric) result = {0};
    PD_TRY(pd_symmetric_open(out, a->entries.type, pd_stack_count(a), a->order, a->dimension,
                             &result));
    PD_TRY(pd_check_in_place(&result.entries, "a", &a->entries));
    PD_TRY(polyad_scale(alpha, &a->entries, &result.entries));
    return pd_symmetric_close(&result, out);
}

// One tensor stands for a stack of its copies.
static polyad_tensor entries_as(const polyad_symmetric *a, int64_t count) {
    return pd_stack_count(a) == count ? pd_view(&a->entries) : pd_repeated(&a->entries, 0, count);
}

polyad_status polyad_symmetric_add(polyad_scalar alpha, const polyad_symmetric *a,
                                   polyad_scalar beta, const polyad_symmetric *b,
                                   polyad_symmetric *out) {
    PD_TRY(pd_check_stack("a", a));
    PD_TRY(pd_check_stack("b", b));
    PD_TRY(pd_check_alike(a, b));
    const int64_t count = pd_max(pd_stack_count(a), pd_stack_count(b));
    const int64_t fewer = pd_min(pd_stack_count(a), pd_stack_count(b));
    PD_REQUIRE(fewer == count || fewer == PD_NOT_A_STACK,
               "a is a stack of %" PRId64 " tensors, but b one of %" PRId64, pd_stack_count(a),
               pd_stack_count(b));
    const polyad_tensor x = entries_as(a, count);
    const polyad_tensor y = entries_as(b, count);
    PD_AUTO(polyad_symmetric) result = {0};
    PD_TRY(pd_symmetric_open(out, x.type, count, a->order, a->dimension, &result));
    PD_TRY(pd_check_in_place(&result.entries, "a", &x));
    PD_TRY(pd_check_in_place(&result.entries, "b", &y));
    PD_TRY(polyad_add(alpha, &x, beta, &y, &result.entries));
    return pd_symmetric_close(&result, out);
}
