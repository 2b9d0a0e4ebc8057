#include "decomp/symmetric_cp/core.h"

#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    BLOCK_ENTRIES = 1 << 16 // of the residual, which stays in cache
};

// The vectors' powers of one order less, scaled like the fibres.
static polyad_status take_powers(pd_scope *scope, const pd_core *core, const polyad_tensor *vectors,
                                 polyad_tensor *scaled) {
    pd_powers powers;
    pd_powers_new(scope, vectors->type, core->tensor.order - 1, vectors->extent[0],
                  vectors->extent[1], &powers);
    PD_TRY(scope->status);
    pd_powers_fill(&powers, vectors);
    *scaled = powers.table[powers.order];
    pd_scale_mode(scaled, 0, core->roots, scaled);
    return POLYAD_OK;
}

static polyad_status contract(const pd_cp_target *target, const polyad_tensor *vectors,
                              const polyad_tensor *out) {
    const pd_core *core = target->context;
    const polyad_tensor unfolding = pd_transposed(&core->fibres);
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor powers;
    PD_TRY(take_powers(&scope, core, vectors, &powers));
    return pd_matmul_with(PD_CONJUGATE_B, &unfolding, &powers, out);
}

static polyad_status contract_residual(const pd_cp_target *target, pd_terms *terms,
                                       const polyad_tensor *out) {
    const pd_core *core = target->context;
    const int64_t count = core->fibres.extent[0];
    const int64_t dimension = core->tensor.dimension;
    const int64_t rows = pd_even_block(count, pd_max(BLOCK_ENTRIES / dimension, 64), 8);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor room = pd_scope_matrix(&scope, target->type, rows, dimension);
    const polyad_tensor weighted =
        pd_scope_matrix(&scope, target->type, pd_terms_rank(terms), dimension);
    const polyad_tensor vectors = pd_transposed(&terms->vectors);
    polyad_tensor powers;
    PD_TRY(take_powers(&scope, core, &terms->vectors, &powers));
    pd_scale_mode(&vectors, 0, terms->weights, &weighted);
    terms->error = 0;
    for (int64_t first = 0; first < count; first += rows) {
        const polyad_tensor fibres = pd_range(&core->fibres, 0, first, pd_min(rows, count - first));
        const polyad_tensor some = pd_range(&powers, 0, first, fibres.extent[0]);
        const polyad_tensor residual = pd_range(&room, 0, 0, fibres.extent[0]);
        const polyad_tensor unfolding = pd_transposed(&residual);
        PD_TRY(pd_matmul(&some, &weighted, &residual));
        pd_map_tensors(PD_COMBINE, 1, &fibres, -1, &residual, &residual);
        terms->error = hypot(terms->error, pd_norm(&residual));
        PD_TRY(
            pd_matmul_with(PD_CONJUGATE_B | (first ? PD_ACCUMULATE : 0), &unfolding, &some, out));
    }
    return POLYAD_OK;
}

polyad_status pd_core_of(pd_scope *scope, const polyad_symmetric *a, pd_core *core) {
    const polyad_type type = a->entries.type;
    const int64_t count = polyad_symmetric_size(a->order - 1, a->dimension);
    const double parts = (double)pd_parts(type);
    *core = (pd_core){
        .tensor = *a,
        .fibres = pd_scope_matrix(scope, type, count, a->dimension),
        .roots = pd_root_multiplicities(scope, a->order - 1, a->dimension),
        .target = {.type = type,
                   .factors = 1,
                   .repeats = a->order,
                   .extent = {a->dimension},
                   .cycles = parts * (double)count * (2 + parts * (double)a->dimension / 6),
                   .contract = contract,
                   .contract_residual = contract_residual,
                   .context = core}};
    PD_TRY(scope->status);
    PD_TRY(polyad_symmetric_norm(a, &core->target.norm));
    return polyad_symmetric_slices(
        a, 1, &(polyad_symmetric){.order = 1, .dimension = a->dimension, .entries = core->fibres});
}

polyad_status pd_core_within(pd_scope *scope, const polyad_symmetric *a, const polyad_tensor *basis,
                             pd_core *core) {
    const polyad_tensor transposed = pd_transposed(basis);
    const polyad_tensor adjoint = pd_scope_copy(scope, basis->type, &transposed);
    polyad_symmetric within = {
        .order = a->order,
        .dimension = basis->extent[1],
        .entries =
            pd_scope_vector(scope, basis->type, polyad_symmetric_size(a->order, basis->extent[1]))};
    PD_TRY(scope->status);
    pd_map_tensors(PD_CONJUGATE, 0, &adjoint, 0, NULL, &adjoint);
    PD_TRY(polyad_symmetric_transform(a, &adjoint, &within));
    PD_TRY(pd_core_of(scope, &within, core));
    core->basis = pd_view(basis);
    return POLYAD_OK;
}

polyad_status pd_core_expand(const pd_core *core, const polyad_tensor *vectors,
                             const polyad_tensor *out) {
    if (core->basis.data)
        return pd_matmul(&core->basis, vectors, out);
    pd_copy(vectors, out);
    return POLYAD_OK;
}

polyad_status pd_core_project(const pd_core *core, const polyad_tensor *vectors,
                              const polyad_tensor *out) {
    if (core->basis.data)
        return pd_adjoint_matmul(&core->basis, vectors, out);
    pd_copy(vectors, out);
    return POLYAD_OK;
}
