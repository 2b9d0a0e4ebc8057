#include "tensor/linalg/matrix.h"
#include "tensor/symmetric/symmetric.h"

polyad_status pd_contractor_new(pd_scope *scope, const polyad_symmetric *a, int staying,
                                int64_t count, pd_contractor *contractor) {
    const polyad_type type = a->entries.type;
    const int contracted = a->order - staying;
    pd_powers_new(scope, type, contracted, a->dimension, count, &contractor->powers);
    contractor->roots = pd_root_multiplicities(scope, contracted, a->dimension);
    polyad_symmetric slices = {
        .order = staying,
        .dimension = a->dimension,
        .entries = pd_scope_matrix(scope, type, polyad_symmetric_size(contracted, a->dimension),
                                   polyad_symmetric_size(staying, a->dimension))};
    PD_TRY(scope->status);
    contractor->unfolding = pd_transposed(&slices.entries);
    return polyad_symmetric_slices(a, staying, &slices);
}

polyad_status pd_contractor_run(const pd_contractor *contractor, const polyad_tensor *vectors,
                                const polyad_tensor *out) {
    const polyad_tensor *powers = &contractor->powers.table[contractor->powers.order];
    pd_powers_fill(&contractor->powers, vectors);
    pd_scale_mode(powers, 0, contractor->roots, powers);
    return pd_matmul(&contractor->unfolding, powers, out);
}
