// SOBI (Belouchrani, Abed-Meraim, Cardoso and Moulines 1997): the rotation that diagonalizes the
// lagged covariances of the whitened samples.
#include "ica/methods/methods.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/moments.h"
#include "tensor/samples/scores.h"

#include <math.h>

static polyad_status take_kurtoses(const pd_sample_view *whitened,
                                   const pd_separation *separation) {
    const polyad_tensor *whitener = whitened->projection;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor unmixing =
        pd_scope_matrix(&scope, whitener->type, whitener->extent[0], whitener->extent[1]);
    PD_TRY(scope.status);
    PD_TRY(pd_matmul(&separation->rotation, whitener, &unmixing));
    pd_sample_view sources = *whitened;
    sources.projection = &unmixing;
    sources.is_single = false;
    pd_stretch *sums = NULL;
    PD_TRY(pd_score_stretches(&scope, &sources, 4, PD_CUBE, 1, &sums));
    const double samples = (double)sums->samples;
    for (int64_t i = 0; i < unmixing.extent[0]; i++)
        separation->cumulants[i] =
            creal(pd_entry(&sums->powers, i, i)) / samples -
            2 * pd_squared_magnitude(pd_entry(&sums->products, i, i) / samples) -
            pd_squared_magnitude(pd_entry(&sums->unconjugated, i, i) / samples);
    return POLYAD_OK;
}

polyad_status pd_separate_by_sobi(const pd_sample_view *whitened, const pd_method *method,
                                  const pd_separation *separation) {
    const polyad_type type = separation->rotation.type;
    const int64_t n = separation->rotation.extent[0];
    for (int64_t i = 0; i < method->lag_count; i++)
        PD_REQUIRE(method->lags[i] < whitened->expected_samples,
                   "sobi's lag %" PRId64 " lies outside the %" PRId64
                   " samples; choose shorter lags",
                   method->lags[i], whitened->expected_samples);
    PD_AUTO(polyad_tensor) covariances = {0};
    PD_TRY(pd_tensor_new(type, 3, (int64_t[]){method->lag_count, n, n}, &covariances));
    PD_TRY(pd_lagged_covariances(whitened, method->lag_count, method->lags, &covariances));
    // Only the symmetric part of a real one can be diagonal; a complex one has a phase to keep.
    for (int64_t lag = 0; !pd_is_complex(type) && lag < method->lag_count; lag++) {
        const polyad_tensor matrix = pd_select(&covariances, 0, lag);
        for (int64_t i = 0; i < n; i++)
            for (int64_t j = 0; j < i; j++)
                *pd_at(&matrix, i, j) = *pd_at(&matrix, j, i) =
                    (*pd_at(&matrix, i, j) + *pd_at(&matrix, j, i)) / 2;
    }
    PD_AUTO(polyad_diagonalization) diagonal = {0};
    PD_TRY(polyad_joint_diagonalize(&covariances, &method->solver, &diagonal));
    pd_take_diagonalization(&diagonal, separation);
    separation->report->diagonality = 1 - diagonal.off_diagonal;
    return take_kurtoses(whitened, separation);
}
