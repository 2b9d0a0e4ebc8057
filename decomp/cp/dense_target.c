#include "decomp/cp/dense_target.h"

#include "decomp/cp/residual.h"
#include "decomp/cp/tree.h"
#include "tensor/linalg/matrix.h"

typedef struct {
    const pd_cp_target *target;
    const polyad_tensor *out;
} destination;

static polyad_status store(void *context, int mode, const polyad_tensor *values,
                           const polyad_tensor *weights) {
    (void)weights;
    const destination *to = context;
    const polyad_tensor place = pd_factor_of(to->target, to->out, mode);
    pd_copy(values, &place);
    return POLYAD_OK;
}

static polyad_status contract_each(const pd_cp_target *target, const polyad_tensor *x,
                                   const polyad_tensor *vectors, const polyad_tensor *out) {
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor conjugates = pd_scope_copy(&scope, target->type, vectors);
    PD_TRY(scope.status);
    if (pd_is_complex(target->type))
        pd_map_tensors(PD_CONJUGATE, 0, &conjugates, 0, NULL, &conjugates);
    polyad_tensor factors[POLYAD_MAX_ORDER];
    for (int n = 0; n < x->order; n++)
        factors[n] = pd_factor_of(target, &conjugates, n);
    const pd_observed data = pd_all_observed(x, 0);
    return pd_contract_each_mode(&data, (pd_tree_factors){.of_values = factors}, store,
                                 &(destination){.target = target, .out = out});
}

static polyad_status contract(const pd_cp_target *target, const polyad_tensor *vectors,
                              const polyad_tensor *out) {
    return contract_each(target, target->context, vectors, out);
}

static polyad_status contract_residual(const pd_cp_target *target, pd_terms *terms,
                                       const polyad_tensor *out) {
    const polyad_tensor *x = target->context;
    PD_AUTO(polyad_tensor) residual = {0};
    PD_TRY(pd_tensor_new(x->type, x->order, x->extent, &residual));
    PD_TRY(pd_expand_terms(terms, &residual));
    pd_map_tensors(PD_COMBINE, 1, x, -1, &residual, &residual);
    terms->error = pd_norm(&residual);
    return contract_each(target, &residual, &terms->vectors, out);
}

pd_cp_target pd_dense_target(const polyad_tensor *x) {
    pd_cp_target target = pd_layout_of(x);
    target.norm = pd_norm(x);
    target.cycles = 2e3 * x->order + (double)(polyad_tensor_size(x) * pd_parts(x->type)) / 2;
    target.contract = contract;
    target.contract_residual = contract_residual;
    target.context = x;
    return target;
}
