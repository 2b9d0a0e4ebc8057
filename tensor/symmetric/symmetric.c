// Sizes, checks and outputs of packed symmetric tensors.
#include "tensor/symmetric/symmetric.h"

int64_t polyad_symmetric_size(int order, int64_t dimension) {
    if (order < 0 || order > POLYAD_MAX_ORDER || dimension < 0 || dimension > INT64_C(1) << 56)
        return -1;
    int64_t size = 1;
    for (int n = 1; n <= order; n++) {
        if (__builtin_mul_overflow(size, dimension + n - 1, &size))
            return -1;
        size /= n;
    }
    return size <= INT64_C(1) << 56 ? size : -1;
}

polyad_status pd_symmetric_size(int order, int64_t dimension, int64_t *size) {
    PD_REQUIRE(order >= 0 && order <= POLYAD_MAX_ORDER, "order %d lies outside 0 to %d", order,
               POLYAD_MAX_ORDER);
    PD_REQUIRE(dimension >= 0, "the dimension %" PRId64 " is negative", dimension);
    *size = polyad_symmetric_size(order, dimension);
    if (*size < 0)
        return PD_FAIL(POLYAD_ERROR_MEMORY,
                       "order %d and dimension %" PRId64 " make over 2^56 distinct entries", order,
                       dimension);
    return POLYAD_OK;
}

void polyad_symmetric_free(polyad_symmetric *a) {
    if (a) {
        polyad_tensor_free(&a->entries);
        *a = (polyad_symmetric){0};
    }
}

polyad_status pd_check_stack(const char *name, const polyad_symmetric *a) {
    PD_REQUIRE(a, "%s is NULL", name);
    PD_TRY(pd_check_tensor(name, &a->entries));
    int64_t size = 0;
    PD_TRY(pd_symmetric_size(a->order, a->dimension, &size));
    const int last = a->entries.order - 1;
    PD_REQUIRE((last == 0 || last == 1) && a->entries.extent[last] == size,
               "%s has order %d and dimension %" PRId64 ", so %" PRId64
               " distinct entries, but its entries are %s",
               name, a->order, a->dimension, size, PD_SHAPE(&a->entries));
    return POLYAD_OK;
}

polyad_status pd_check_symmetric(const char *name, const polyad_symmetric *a) {
    PD_TRY(pd_check_stack(name, a));
    PD_REQUIRE(a->entries.order == 1, "%s must be one tensor, not a stack", name);
    return POLYAD_OK;
}

polyad_status pd_check_alike(const polyad_symmetric *a, const polyad_symmetric *b) {
    PD_TRY(pd_check_type("b", &b->entries, a->entries.type));
    PD_REQUIRE(a->order == b->order && a->dimension == b->dimension,
               "a has order %d and dimension %" PRId64 ", but b has %d and %" PRId64, a->order,
               a->dimension, b->order, b->dimension);
    return POLYAD_OK;
}

polyad_status pd_symmetric_open(const polyad_symmetric *out, polyad_type type, int64_t count,
                                int order, int64_t dimension, polyad_symmetric *result) {
    PD_REQUIRE_POINTER(out);
    int64_t extent[2] = {count};
    PD_TRY(pd_symmetric_size(order, dimension, &extent[1]));
    PD_REQUIRE(out->entries.type == POLYAD_NO_TYPE ||
                   (out->order == order && out->dimension == dimension),
               "out must have order %d and dimension %" PRId64 ", but has %d and %" PRId64, order,
               dimension, out->order, out->dimension);
    result->order = order;
    result->dimension = dimension;
    const bool is_stack = count != PD_NOT_A_STACK;
    return pd_output_open(&out->entries, type, 1 + is_stack, extent + !is_stack, &result->entries);
}

polyad_status pd_symmetric_close(polyad_symmetric *result, polyad_symmetric *out) {
    out->order = result->order;
    out->dimension = result->dimension;
    return pd_output_close(&result->entries, &out->entries);
}
