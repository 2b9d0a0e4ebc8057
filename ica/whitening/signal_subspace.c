// More sensors than sources: how many there are, and what the noise adds to their variances. As in
// the papers this works in the channels' own units, inside all that is not rounding noise.
#include "ica/whitening/whitening.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static const double WIDEST_COMMON_UNIT = 1e4; // deviations further apart cannot share a unit

// The signal's principal components, as combinations of the fully whitened samples.
typedef struct {
    polyad_tensor analysis;  // each row gives one component
    polyad_tensor synthesis; // each column is what that component adds
    double *variances;       // of their signal, falling
    double *versus_noise;    // the samples' variances along the axes in which the noise is white
    double unit;             // of deviations; the largest is 1, so that no square overflows
    int64_t count;
} principal_axes;

static bool units_differ(const pd_spectrum *spectrum) {
    double lowest = INFINITY;
    double highest = 0;
    for (int64_t c = 0; c < spectrum->directions.extent[0]; c++) {
        const double deviation = spectrum->typical_deviation[c] / spectrum->stats.scale[c];
        lowest = deviation > 0 ? fmin(lowest, deviation) : lowest;
        highest = fmax(highest, deviation);
    }
    return highest > WIDEST_COMMON_UNIT * lowest;
}

static polyad_status find_axes(const pd_whitening *whitening, principal_axes *axes) {
    const pd_spectrum *spectrum = &whitening->spectrum;
    const polyad_tensor *backward = &whitening->full.backward;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor in_units =
        pd_scope_matrix(&scope, backward->type, backward->extent[0], axes->count);
    double *units = pd_scope_array(&scope, backward->extent[0], sizeof *units);
    PD_TRY(scope.status);
    for (int64_t c = 0; c < backward->extent[0]; c++) {
        const double per_unit =
            whitening->standardized ? spectrum->typical_deviation[c] : spectrum->stats.scale[c];
        units[c] = per_unit > 0 ? 1 / per_unit : 0;
    }
    pd_scale_mode(backward, 0, units, &in_units);
    PD_TRY(pd_svd(&in_units, NULL, axes->variances, &axes->analysis));
    axes->unit = axes->variances[0];
    for (int64_t i = 0; i < axes->count; i++) {
        const double deviation = axes->variances[i] / axes->unit;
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
                                    principal_axes *axes) {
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

// Minimum description length (Wax and Kailath 1985): the k >= 1 that minimizes
// T (n - k) log(a / g) + k (2n - k) log(T) / 2, with a and g the arithmetic and geometric means of
// the n - k smallest variances. Real samples have k more parameters.
static int64_t count_by_mdl(const double *variances, int64_t n, double samples, bool is_complex) {
    int64_t best = 1;
    double shortest = INFINITY;
    double sum = 0;
    double sum_of_logs = 0;
    for (int64_t k = n - 1; k >= 1; k--) {
        const double rest = (double)(n - k);
        sum += variances[k];
        sum_of_logs += log(variances[k]);
        const double length = samples * (rest * log(sum / rest) - sum_of_logs) +
                              (double)(k * (2 * n - k + !is_complex)) * log(samples) / 2;
        if (length <= shortest) {
            shortest = length;
            best = k;
        }
    }
    return best;
}

// The directions that exceed a known noise by more than a sample covariance of it would.
static int64_t count_above_noise(const principal_axes *axes, double samples) {
    const double edge = pow(1 + (sqrt((double)axes->count) + 3) / sqrt(samples), 2);
    int64_t count = 0;
    while (count < axes->count && axes->versus_noise[count] > edge)
        count++;
    return count;
}

static polyad_status count_sources(const pd_spectrum *spectrum, const polyad_ica_options *options,
                                   const principal_axes *axes, int64_t *count) {
    int64_t positive = 0;
    double total = 0;
    const int64_t most = options->noise_covariance && !options->components
                             ? count_above_noise(axes, (double)spectrum->stats.samples)
                             : axes->count;
    while (positive < most &&
           axes->variances[positive] > (options->noise_covariance ? 8 * DBL_EPSILON : 0))
        total += axes->variances[positive++];
    if (positive < pd_max(options->components, 1))
        return PD_FAIL(POLYAD_ERROR_DATA,
                       "the noise leaves variance for %" PRId64 " components, not %" PRId64,
                       positive, pd_max(options->components, 1));
    *count = options->components ? options->components : positive;
    if (options->variance_share > 0) {
        double dropped = 0;
        while (*count > 1 &&
               (dropped += axes->variances[*count - 1]) <= (1 - options->variance_share) * total)
            --*count;
    }
    if (options->count_by_mdl) {
        const int64_t found =
            count_by_mdl(axes->versus_noise, axes->count, (double)spectrum->stats.samples,
                         pd_is_complex(axes->analysis.type));
        // The directions that were dropped as rounding are all the noise if they are too many for a
        // reference and some repaired channels, or if no other floor is in sight or expected.
        const int64_t dropped = spectrum->varying - axes->count;
        const bool is_noiseless =
            (dropped >= 2 && 4 * dropped >= spectrum->varying) ||
            (dropped > 0 && found == axes->count - 1 && !options->white_noise);
        *count = is_noiseless ? positive : pd_min(positive, found);
    }
    return POLYAD_OK;
}

static polyad_status subtract_white_noise(const pd_spectrum *spectrum, int64_t count,
                                          const principal_axes *axes, double *noise_variance) {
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

polyad_status pd_find_signal_subspace(pd_scope *scope, const polyad_ica_options *options,
                                      pd_whitening *whitening) {
    const pd_whitener *full = &whitening->full;
    const polyad_type type = full->forward.type;
    const int64_t n = full->forward.extent[0];
    principal_axes axes = {.analysis = pd_scope_matrix(scope, type, n, n),
                           .synthesis = pd_scope_matrix(scope, type, n, n),
                           .variances = pd_scope_array(scope, n, sizeof(double)),
                           .versus_noise = pd_scope_array(scope, n, sizeof(double)),
                           .unit = 1,
                           .count = n};
    PD_TRY(scope->status);
    int64_t count = 0;
    whitening->standardized = options->standardize || units_differ(&whitening->spectrum);
    PD_TRY(find_axes(whitening, &axes));
    if (options->noise_covariance)
        PD_TRY(subtract_noise(whitening, options->noise_covariance, &axes));
    PD_TRY(count_sources(&whitening->spectrum, options, &axes, &count));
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
