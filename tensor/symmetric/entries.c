// Single entries, scalar products and norms.
#include "tensor/linalg/matrix.h"
#include "tensor/symmetric/symmetric.h"

#include <math.h>

polyad_status polyad_symmetric_position(const polyad_symmetric *a, const int64_t *index,
                                        int64_t *position) {
    PD_TRY(pd_check_stack("a", a));
    PD_REQUIRE(index || a->order == 0, "index is NULL");
    PD_REQUIRE_POINTER(position);
    int64_t multiset[POLYAD_MAX_ORDER] = {0};
    for (int m = 0; m < a->order; m++) {
        PD_REQUIRE(index[m] >= 0 && index[m] < a->dimension,
                   "index %" PRId64 " lies outside the dimension %" PRId64, index[m], a->dimension);
        multiset[m] = index[m];
    }
    pd_multiset_sort(a->order, multiset);
    *position = polyad_symmetric_size(a->order, a->dimension) - 1;
    for (int m = 0; m < a->order; m++)
        *position -= polyad_symmetric_size(a->order - m, a->dimension - 1 - multiset[m]);
    return POLYAD_OK;
}

polyad_status polyad_symmetric_get(const polyad_symmetric *a, const int64_t *index,
                                   polyad_scalar *value) {
    int64_t position = 0;
    PD_REQUIRE_POINTER(value);
    PD_TRY(pd_check_symmetric("a", a));
    PD_TRY(polyad_symmetric_position(a, index, &position));
    *value =
        pd_public_scalar(pd_get(a->entries.type, a->entries.data, position * a->entries.stride[0]));
    return POLYAD_OK;
}

// A copy in double precision whose plain sums of squares are those of the full tensor.
static polyad_tensor weighted(pd_scope *scope, const polyad_symmetric *a, const double *roots) {
    const polyad_tensor copy =
        pd_scope_vector(scope, pd_double_type(a->entries.type), a->entries.extent[0]);
    if (scope->status == POLYAD_OK) {
        pd_copy(&a->entries, &copy);
        pd_scale_mode(&copy, 0, roots, &copy);
    }
    return copy;
}

polyad_status polyad_symmetric_dot(const polyad_symmetric *a, const polyad_symmetric *b,
                                   polyad_scalar *value) {
    PD_TRY(pd_check_symmetric("a", a));
    PD_TRY(pd_check_symmetric("b", b));
    PD_TRY(pd_check_type("b", &b->entries, a->entries.type));
    PD_REQUIRE(a->order == b->order && a->dimension == b->dimension,
               "a has order %d and dimension %" PRId64 ", but b has %d and %" PRId64, a->order,
               a->dimension, b->order, b->dimension);
    PD_REQUIRE_POINTER(value);
    PD_AUTO(pd_scope) scope = {0};
    const double *roots = pd_root_multiplicities(&scope, a->order, a->dimension);
    const polyad_tensor first = weighted(&scope, a, roots);
    const polyad_tensor second = weighted(&scope, b, roots);
    PD_TRY(scope.status);
    *value = pd_public_scalar(pd_dot(&first, &second));
    return POLYAD_OK;
}

polyad_status polyad_symmetric_norm(const polyad_symmetric *a, double *norm) {
    PD_TRY(pd_check_symmetric("a", a));
    PD_REQUIRE_POINTER(norm);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor copy =
        weighted(&scope, a, pd_root_multiplicities(&scope, a->order, a->dimension));
    PD_TRY(scope.status);
    *norm = pd_norm(&copy);
    return POLYAD_OK;
}
