#include "decomp/parafac2/core.h"

#include "decomp/input.h"
#include "decomp/parafac2/small_svd.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <math.h>
#include <string.h>

static polyad_status measure_outside(const pd_slices *slices, const polyad_tensor *scores,
                                     pd_slice_core *core) {
    const polyad_tensor directions = pd_transposed(&core->basis);
    if (directions.extent[0] == directions.extent[1])
        return POLYAD_OK;
    const double lost = pow(slices->norm, 2) - pow(pd_norm(&core->values), 2);
    const double share = pd_error_from_squares(scores->type, lost, slices->norm);
    core->slices.outside = fmax(share, 0) * slices->norm;
    for (int64_t k = 0; share < 0 && k < slices->count; k++) {
        const polyad_tensor x = pd_rows_of(slices, &slices->rows, k);
        const polyad_tensor own = pd_rows_of(slices, scores, k);
        PD_AUTO(pd_scope) scope = {0};
        const polyad_tensor rest = pd_scope_matrix(&scope, x.type, x.extent[0], x.extent[1]);
        PD_TRY(scope.status);
        PD_TRY(pd_matmul(&own, &directions, &rest));
        pd_map_tensors(PD_COMBINE, 1, &x, -1, &rest, &rest);
        core->slices.outside = hypot(core->slices.outside, pd_norm(&rest));
    }
    return POLYAD_OK;
}

polyad_status pd_slice_core_of(pd_scope *scope, const pd_slices *slices, const polyad_tensor *span,
                               pd_slice_core *core) {
    const polyad_type type = slices->rows.type;
    const int64_t count = slices->count;
    const int64_t rank = span->extent[1];
    PD_AUTO(pd_scope) work = {0};
    const polyad_tensor scores = pd_scope_matrix(&work, type, slices->rows.extent[0], rank);
    PD_TRY(work.status);
    *core = (pd_slice_core){.slices = {.count = count,
                                       .first = pd_scope_zeros(scope, count + 1, sizeof(int64_t)),
                                       .rows = pd_scope_matrix(scope, type, count * rank, rank),
                                       .norm = slices->norm},
                            .basis = pd_scope_matrix(scope, type, span->extent[0], rank),
                            .values = pd_scope_matrix(scope, POLYAD_F64, count, rank),
                            .axes = pd_scope_matrix(scope, type, count * rank, rank)};
    PD_TRY(scope->status);
    PD_TRY(pd_orthogonal_basis(span, &core->basis));
    PD_TRY(pd_matmul_with(PD_CONJUGATE_B, &slices->rows, &core->basis, &scores));
    for (int64_t k = 0; k < count; k++) {
        core->slices.first[k + 1] = (k + 1) * rank;
        const polyad_tensor own = pd_rows_of(slices, &scores, k);
        const polyad_tensor axes = pd_rows_of(&core->slices, &core->axes, k);
        PD_TRY(pd_right_singular(&own, pd_at(&core->values, k, 0), &axes));
    }
    pd_scale_mode(&core->axes, 0, core->values.data, &core->slices.rows);
    return measure_outside(slices, &scores, core);
}

// Copies all but C, and gives the two places of that.
static void copy_the_rest(const pd_slice_core *core, const pd_terms *from, pd_terms *to,
                          polyad_tensor c[2]) {
    const int64_t rank = pd_terms_rank(from);
    const int64_t shared = core->slices.count + rank;
    const polyad_tensor old = pd_range(&from->vectors, 0, 0, shared);
    const polyad_tensor new = pd_range(&to->vectors, 0, 0, shared);
    pd_copy(&old, &new);
    memcpy(to->weights, from->weights, (size_t)rank * sizeof *to->weights);
    to->error = from->error;
    c[0] = pd_range(&from->vectors, 0, shared, from->vectors.extent[0] - shared);
    c[1] = pd_range(&to->vectors, 0, shared, to->vectors.extent[0] - shared);
}

polyad_status pd_into_slice_core(const pd_slice_core *core, const pd_terms *terms,
                                 pd_terms *small) {
    polyad_tensor c[2];
    copy_the_rest(core, terms, small, c);
    return pd_adjoint_matmul(&core->basis, &c[0], &c[1]);
}

polyad_status pd_from_slice_core(const pd_slice_core *core, const pd_terms *small,
                                 pd_terms *terms) {
    polyad_tensor c[2];
    copy_the_rest(core, small, terms, c);
    return pd_matmul(&core->basis, &c[0], &c[1]);
}
