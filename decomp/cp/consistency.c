// Core consistency (Bro and Kiers 2003) is 100 (1 - |G - I|^2 / R), where G is the tensor times the
// pseudo-inverse of each factor, and the first factor holds the weights. A missing entry takes the
// model's value, so G - I is the residual times those.
#include "decomp/cp/consistency.h"

#include "decomp/cp/residual.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <polyad/tensor/products.h>

#include <math.h>

// A (A' A)^+, in x's type.
static polyad_status take_duals(pd_scope *scope, const polyad_tensor *x, const pd_terms *terms,
                                polyad_tensor *duals) {
    const pd_cp_target layout = pd_layout_of(x);
    const int64_t rank = pd_terms_rank(terms);
    const polyad_tensor gram = pd_scope_matrix(scope, layout.type, rank, rank);
    const polyad_tensor all = pd_scope_matrix(scope, layout.type, pd_target_rows(&layout), rank);
    PD_TRY(scope->status);
    for (int n = 0; n < x->order; n++) {
        const polyad_tensor factor = pd_factor_of(&layout, &terms->vectors, n);
        duals[n] = pd_factor_of(&layout, &all, n);
        PD_TRY(pd_adjoint_matmul(&factor, &factor, &gram));
        PD_TRY(pd_invert_positive(&gram, DBL_EPSILON, &gram));
        PD_TRY(pd_matmul(&factor, &gram, &duals[n]));
        if (x->type != layout.type)
            duals[n] = pd_scope_copy(scope, x->type, &duals[n]);
    }
    return scope->status;
}

polyad_status pd_core_consistency(const pd_observed *data, const pd_terms *terms,
                                  double *consistency) {
    const polyad_tensor *x = &data->input.tensor;
    const int64_t rank = pd_terms_rank(terms);
    int64_t extent[POLYAD_MAX_ORDER];
    *consistency = NAN;
    for (int n = 0; n < x->order; n++)
        if ((extent[n] = rank) > x->extent[n])
            return POLYAD_OK;
    for (int64_t r = 0; r < rank; r++)
        if (terms->weights[r] == 0)
            return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(polyad_tensor) core = {0};
    polyad_tensor duals[POLYAD_MAX_ORDER];
    PD_TRY(take_duals(&scope, x, terms, duals));
    if (data->has_gaps) {
        PD_TRY(pd_tensor_new(x->type, x->order, extent, &core));
        pd_fill(0, &core);
        PD_TRY(pd_project_residual(data, terms, duals, &core));
    } else {
        PD_TRY(polyad_mode_products(x, x->order, duals, NULL, POLYAD_ADJOINT, &core));
    }
    int64_t diagonal = 0;
    for (int n = 0; n < x->order; n++)
        diagonal += core.stride[n];
    double squares = 0;
    for (int64_t r = 0; r < rank; r++) {
        if (!data->has_gaps)
            pd_set(x->type, core.data, r * diagonal,
                   pd_get(x->type, core.data, r * diagonal) - terms->weights[r]);
        const polyad_tensor slice = pd_select(&core, 0, r);
        squares += pow(pd_norm(&slice) / terms->weights[r], 2);
    }
    *consistency = 100 * (1 - squares / (double)rank);
    return POLYAD_OK;
}
