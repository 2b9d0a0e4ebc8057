// With more sources than directions each MVDR estimate also holds the other sources, so the mixing
// matrix M would count them several times. With H = unmixing M, a share g_r = 1 / sum_q H_rq^2 of
// estimate r is its own source, and g_r times it is the least-squares estimate of that source. So
// the synthesis is nearly M G, and  M (G H)^+ G  also gives the samples back exactly.
//
// The model's matrices alone tell this case, so it holds for a loaded model too.
#include "ica/synthesis.h"

#include "ica/separation/mixing_vectors.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

static const double ROUNDING = 1e-7; // in H, whose diagonal is 1

// Whether the first filter cancels all other sources, as every LCMV filter does.
static polyad_status cancels_others(const polyad_ica *model, bool *cancels) {
    const polyad_tensor filter = pd_range(&model->unmixing, 0, 0, 1);
    PD_AUTO(polyad_tensor) row = {0};
    PD_TRY(pd_tensor_new(filter.type, 2, (int64_t[]){1, model->mixing.extent[1]}, &row));
    PD_TRY(pd_matmul(&filter, &model->mixing, &row));
    const polyad_tensor others = pd_range(&row, 1, 1, row.extent[1] - 1);
    *cancels = pd_norm(&others) <= ROUNDING;
    return POLYAD_OK;
}

polyad_status pd_synthesis_matrix(pd_scope *scope, const polyad_ica *model,
                                  polyad_tensor *synthesis) {
    const polyad_type type = model->mixing.type;
    const int64_t n = model->mixing.extent[1];
    bool is_mixing = n == 1 || n > PD_MOST_VECTORS;
    *synthesis = pd_view(&model->mixing);
    if (!is_mixing && n <= model->mixing.extent[0])
        PD_TRY(cancels_others(model, &is_mixing));
    if (is_mixing)
        return POLYAD_OK;
    const polyad_tensor h = pd_scope_matrix(scope, type, n, n);
    const polyad_tensor left = pd_scope_matrix(scope, type, n, n);
    const polyad_tensor right = pd_scope_matrix(scope, type, n, n);
    double *shares = pd_scope_array(scope, n, sizeof *shares);
    double *values = pd_scope_array(scope, n, sizeof *values);
    PD_TRY(scope->status);
    PD_TRY(pd_matmul(&model->unmixing, &model->mixing, &h));
    const polyad_tensor rows = pd_transposed(&h);
    pd_normalize_columns(&rows, shares);
    for (int64_t r = 0; r < n; r++)
        shares[r] = shares[r] > 0 ? 1 / shares[r] : 0; // so far their square roots
    pd_scale_mode(&h, 0, shares, &h);
    PD_TRY(pd_svd(&h, &left, values, &right));
    const double least = ROUNDING * values[0];
    if (values[n - 1] >= least)
        return POLYAD_OK;
    for (int64_t r = 0; r < n; r++) {
        values[r] = values[r] >= least ? 1 / values[r] : 0;
        shares[r] *= shares[r];
    }
    const polyad_tensor half = pd_scope_matrix(scope, type, model->mixing.extent[0], n);
    *synthesis = pd_scope_matrix(scope, type, model->mixing.extent[0], n);
    PD_TRY(scope->status);
    PD_TRY(pd_matmul_adjoint(&model->mixing, &right, &half));
    pd_scale_mode(&half, 1, values, &half);
    PD_TRY(pd_matmul_adjoint(&half, &left, synthesis));
    pd_scale_mode(synthesis, 1, shares, synthesis);
    return POLYAD_OK;
}
