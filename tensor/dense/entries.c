// Single entries.
#include "tensor/dense/check.h"

static polyad_status locate(const polyad_tensor *x, const int64_t *index, int64_t *offset) {
    PD_TRY(pd_check_tensor("x", x));
    PD_REQUIRE(index || x->order == 0, "index is NULL");
    for (int n = 0; n < x->order; n++) {
        PD_TRY(pd_check_index(x, n, index[n]));
        *offset += index[n] * x->stride[n];
    }
    return POLYAD_OK;
}

polyad_status polyad_get(const polyad_tensor *x, const int64_t *index, polyad_scalar *value) {
    int64_t offset = 0;
    PD_TRY(locate(x, index, &offset));
    PD_REQUIRE_POINTER(value);
    *value = pd_public_scalar(pd_get(x->type, x->data, offset));
    return POLYAD_OK;
}

polyad_status polyad_set(polyad_tensor *x, const int64_t *index, polyad_scalar value) {
    int64_t offset = 0;
    PD_TRY(locate(x, index, &offset));
    PD_REQUIRE(!x->read_only, "x is read-only");
    PD_TRY(pd_check_scalar("value", value, x->type));
    pd_set(x->type, x->data, offset, pd_scalar_of(value));
    return POLYAD_OK;
}
