// More sensors than sources: the subspace of the sources, and what the noise adds to their
// variances. As in the papers this works in the channels' own units, if they are of one type, and
// inside all that is not rounding noise.
#include "ica/whitening/count.h"
#include "ica/whitening/sensor_types.h"
#include "ica/whitening/whitening.h"
#include "tensor/linalg/gram.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static polyad_status find_axes(const polyad_ica_options *options, pd_whitening *whitening,
                               pd_principal_axes *axes) {
    const polyad_tensor *backward = &whitening->full.backward;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor in_units =
        pd_scope_matrix(&scope, backward->type, backward->extent[0], axes->count);
    double *units = pd_scope_array(&scope, backward->extent[0], sizeof *units);
    PD_TRY(scope.status);
    PD_TRY(pd_weigh_channels(options, whitening, units));
    const polyad_tensor weights = pd_vector_view(POLYAD_F64, units, backward->extent[0]);
    const double scale = pd_scale_for(pd_norm(&weights));
    pd_scale(scale, &weights, &weights);
    pd_scale_mode(backward, 0, units, &in_units);
    PD_TRY(pd_tall_svd(&in_units, axes->variances, &axes->analysis));
    const double largest = axes->variances[0];
    axes->unit = largest / scale;
    for (int64_t i = 0; i < axes->count; i++) {
        const double deviation = axes->variances[i] / largest;
        for (int64_t j = 0; j < axes->count; j++) {
            pd_set_entry(&axes->synthesis, j, i, conj(pd_entry(&axes->analysis, i, j)) / deviation);
            pd_set_entry(&axes->analysis, i, j, pd_entry(&axes->analysis, i, j) * deviation);
        }
        axes->versus_noise[i] = axes->variances[i] = deviation * deviation;
    }
    return POLYAD_OK;
}

// Turns the axes into those of the covariance less the noise's.
static polyad_status subtract_noise(const pd_whitening *whitening, const polyad_tensor *noise,
                                    pd_principal_axes *axes) {
    const polyad_type type = axes->analysis.type;
    const int64_t n = axes->count;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor forward = pd_scope_copy(&scope, type, &whitening->full.forward);
    const polyad_tensor covariance = pd_scope_copy(&scope, type, noise);
    const polyad_tensor analysis = pd_scope_copy(&scope, type, &axes->analysis);
    const polyad_tensor synthesis = pd_scope_copy(&scope, type, &axes->synthesis);
    const polyad_tensor half = pd_scope_matrix(&scope, type, n, noise->extent[0]);
    const polyad_tensor square = pd_scope_matrix(&scope, type, n, n);
    const polyad_tensor turn = pd_scope_matrix(&scope, type, n, n);
    PD_TRY(scope.status);
    pd_scale_mode(&forward, 1, whitening->spectrum.stats.scale, &forward);
    PD_TRY(pd_matmul(&forward, &covariance, &half));
    PD_TRY(pd_matmul_adjoint(&half, &forward, &square)); // the noise's share of the white samples
    PD_TRY(pd_eigh(&square, axes->variances, NULL));
    PD_REQUIRE(axes->variances[n - 1] >= -1e-3 * fmax(axes->variances[0], 1),
               "the noise covariance is not positive semidefinite");
    for (int64_t i = 0; i < n; i++) {
        axes->versus_noise[i] = 1 / fmax(axes->variances[n - 1 - i], 1e-30);
        pd_set_entry(&square, i, i, pd_entry(&square, i, i) - 1);
    }
    PD_TRY(pd_matmul(&analysis, &square, &turn));
    PD_TRY(pd_matmul_adjoint(&turn, &analysis, &square));
    pd_scale(-1, &square, &square);
    PD_TRY(pd_eigh(&square, axes->variances, &turn));
    PD_TRY(pd_adjoint_matmul(&turn, &analysis, &axes->analysis));
    return pd_matmul(&synthesis, &turn, &axes->synthesis);
}

static polyad_status subtract_white_noise(const pd_spectrum *spectrum, int64_t count,
                                          const pd_principal_axes *axes, double *noise_variance) {
    // Too few samples crowd the noise of all channels into the directions that they span.
    const int64_t directions =
        spectrum->stats.samples <= axes->count + 1 ? spectrum->varying : axes->count;
    double variance = 0;
    for (int64_t i = count; i < axes->count; i++)
        variance += axes->variances[i] / (double)(directions - count);
    for (int64_t i = 0; i < count; i++)
        axes->variances[i] -= variance;
    *noise_variance = variance * axes->unit * axes->unit;
    if (!(axes->variances[count - 1] > 1e-12 * variance))
        return PD_FAIL(POLYAD_ERROR_DATA, "component %" PRId64 " is no stronger than the noise",
                       count);
    return POLYAD_OK;
}

polyad_status pd_find_signal_subspace(pd_scope *scope, const polyad_source *source,
                                      const polyad_ica_options *options, pd_whitening *whitening) {
    const pd_whitener *full = &whitening->full;
    const polyad_type type = full->forward.type;
    const int64_t n = full->forward.extent[0];
    pd_principal_axes axes = {.analysis = pd_scope_matrix(scope, type, n, n),
                              .synthesis = pd_scope_matrix(scope, type, n, n),
                              .variances = pd_scope_array(scope, n, sizeof(double)),
                              .versus_noise = pd_scope_array(scope, n, sizeof(double)),
                              .unit = 1,
                              .count = n};
    PD_TRY(scope->status);
    int64_t count = 0;
    PD_TRY(find_axes(options, whitening, &axes));
    if (options->noise_covariance)
        PD_TRY(subtract_noise(whitening, options->noise_covariance, &axes));
    PD_TRY(pd_count_sources(source, options, &axes, whitening, &count));
    if (options->white_noise)
        PD_TRY(
            subtract_white_noise(&whitening->spectrum, count, &axes, &whitening->noise_variance));

    const pd_whitener *signal = &whitening->signal;
    whitening->signal =
        (pd_whitener){.forward = pd_scope_matrix(scope, type, count, full->forward.extent[1]),
                      .backward = pd_scope_matrix(scope, type, full->forward.extent[1], count)};
    PD_TRY(scope->status);
    for (int64_t i = 0; i < count; i++) {
        for (int64_t j = 0; j < n; j++) {
            pd_set_entry(&axes.analysis, i, j,
                         pd_entry(&axes.analysis, i, j) / sqrt(axes.variances[i]));
            pd_set_entry(&axes.synthesis, j, i,
                         pd_entry(&axes.synthesis, j, i) * sqrt(axes.variances[i]));
        }
    }
    PD_TRY(
        pd_matmul(&axes.analysis, &full->forward, &signal->forward)); // the outputs' extents decide
    return pd_matmul(&full->backward, &axes.synthesis, &signal->backward);
}
