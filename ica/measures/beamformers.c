// From a mixing matrix to filters that give the sources.
#include "ica/measures/measures.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

polyad_status pd_left_inverse(const char *name, const polyad_tensor *matrix,
                              const polyad_tensor *out) {
    const int64_t n = matrix->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor left = pd_scope_matrix(&scope, matrix->type, matrix->extent[0], n);
    const polyad_tensor right = pd_scope_matrix(&scope, matrix->type, n, n);
    double *values = pd_scope_array(&scope, n, sizeof *values);
    PD_TRY(scope.status);
    PD_TRY(pd_svd(matrix, &left, values, &right));
    if (!(values[n - 1] > 4 * DBL_EPSILON * values[0]))
        return PD_FAIL(POLYAD_ERROR_DATA, "the columns of %s are not independent", name);
    for (int64_t i = 0; i < n; i++)
        values[i] = 1 / values[i];
    pd_scale_mode(&left, 1, values, &left);
    const polyad_tensor first = pd_transposed(&right);
    const polyad_tensor second = pd_transposed(&left);
    return pd_matmul_with(PD_CONJUGATE_A | PD_CONJUGATE_B, &first, &second, out);
}

// For white samples the best filter is the mixing vector itself, scaled to pass it unchanged.
polyad_status pd_mvdr(const polyad_tensor *whitener, const polyad_tensor *mixing,
                      const polyad_tensor *unmixing) {
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor whitened =
        pd_scope_matrix(&scope, mixing->type, whitener->extent[0], mixing->extent[1]);
    double *norms = pd_scope_array(&scope, mixing->extent[1], sizeof *norms);
    PD_TRY(scope.status);
    PD_TRY(pd_matmul(whitener, mixing, &whitened));
    pd_normalize_columns(&whitened, norms);
    for (int64_t j = 0; j < mixing->extent[1]; j++) {
        if (!(norms[j] > 0))
            return PD_FAIL(POLYAD_ERROR_DATA,
                           "the samples have no variance along mixing vector %" PRId64, j);
        norms[j] = 1 / norms[j];
    }
    pd_scale_mode(&whitened, 1, norms, &whitened);
    return pd_adjoint_matmul(&whitened, whitener, unmixing);
}

polyad_status polyad_beamform(polyad_beamformer kind, const polyad_tensor *mixing,
                              const polyad_tensor *covariance, polyad_tensor *out) {
    PD_REQUIRE((unsigned)kind <= POLYAD_MVDR, "there is no beamformer %d", (int)kind);
    PD_REQUIRE(kind == POLYAD_LCMV || covariance, "MVDR needs the covariance of the samples");
    PD_AUTO(pd_scope) scope = {0};
    pd_matrices m;
    PD_TRY(
        pd_matrices_of(&scope,
                       (pd_given_matrices){.mixing = mixing,
                                           .covariance = kind == POLYAD_MVDR ? covariance : NULL},
                       &m));
    const polyad_tensor unmixing = pd_scope_matrix(&scope, m.type, m.sources, m.channels);
    double *values = pd_scope_array(&scope, m.channels, sizeof *values);
    double *weights = pd_scope_array(&scope, m.channels, sizeof *weights);
    PD_TRY(scope.status);
    if (kind == POLYAD_LCMV) {
        PD_TRY(pd_left_inverse("mixing", &m.mixing, &unmixing));
        return polyad_copy(&unmixing, out);
    }
    // The rank is judged on correlations, which do not depend on the channels' units.
    for (int64_t c = 0; c < m.channels; c++) {
        const double variance = creal(pd_entry(&m.covariance, c, c));
        weights[c] = variance > 0 ? 1 / sqrt(variance) : 0;
    }
    pd_scale_mode(&m.covariance, 0, weights, &m.covariance);
    pd_scale_mode(&m.covariance, 1, weights, &m.covariance);
    PD_TRY(pd_eigh(&m.covariance, values, &m.covariance));
    const double cutoff = values[0] * (double)m.channels * pd_epsilon(covariance->type);
    for (int64_t i = 0; i < m.channels; i++)
        values[i] = values[i] > cutoff && values[i] > 0 ? 1 / sqrt(values[i]) : 0;
    const polyad_tensor whitener = pd_transposed(&m.covariance);
    pd_map_tensors(PD_CONJUGATE, 0, &whitener, 0, NULL, &whitener);
    pd_scale_mode(&whitener, 0, values, &whitener);
    pd_scale_mode(&whitener, 1, weights, &whitener);
    PD_TRY(pd_mvdr(&whitener, &m.mixing, &unmixing));
    return polyad_copy(&unmixing, out);
}
