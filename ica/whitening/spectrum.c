#include "ica/whitening/spectrum.h"

#include "tensor/linalg/gram.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/moments.h"

#include <math.h>
#include <string.h>

static const double ROUNDING_BUDGET = 0.01; // of a channel's variance

// The channels that vary, scaled to unit deviation.
typedef struct {
    pd_sample_view view;
    polyad_tensor standardizer, projection;
} standard_channels;

static polyad_status measure_again(const void *context, const polyad_tensor *whitener,
                                   const polyad_tensor *gram) {
    const standard_channels *channels = context;
    pd_sample_view view = channels->view;
    view.projection = &channels->projection;
    PD_TRY(pd_matmul(whitener, &channels->standardizer, view.projection));
    return pd_covariance(&view, gram);
}

// factor factor' = covariance, with a column for each channel that varies.
static polyad_status find_factor(const polyad_source *source, const pd_spectrum *spectrum,
                                 const polyad_tensor *covariance, const polyad_tensor *factor) {
    const int64_t channels = factor->extent[0];
    const int64_t n = factor->extent[1];
    const polyad_type type = factor->type;
    PD_AUTO(pd_scope) scope = {0};
    const standard_channels standard = {.view = pd_standard_view(source, &spectrum->stats),
                                        .standardizer = pd_scope_matrix(&scope, type, n, channels),
                                        .projection = pd_scope_matrix(&scope, type, n, channels)};
    const polyad_tensor restorer = pd_scope_matrix(&scope, type, channels, n);
    const polyad_tensor correlation = pd_scope_matrix(&scope, type, n, n);
    const polyad_tensor root = pd_scope_matrix(&scope, type, n, n);
    PD_TRY(scope.status);
    pd_fill(0, &standard.standardizer);
    pd_fill(0, &restorer);
    for (int64_t c = 0, i = 0; c < channels; c++) {
        if (spectrum->deviation[c] > 0) {
            pd_set_entry(&standard.standardizer, i, c, 1 / spectrum->deviation[c]);
            pd_set_entry(&restorer, c, i++, spectrum->deviation[c]);
        }
    }
    PD_TRY(pd_matmul(&standard.standardizer, covariance, &standard.projection));
    PD_TRY(pd_matmul_adjoint(&standard.projection, &standard.standardizer, &correlation));
    PD_TRY(pd_gram_root(&correlation, measure_again, &standard, &root));
    return pd_matmul(&restorer, &root, factor);
}

static double magnitude_of(const pd_spectrum *spectrum, int64_t c) {
    return hypot(spectrum->deviation[c],
                 cabs(pd_get(spectrum->directions.type, spectrum->stats.mean, c)) *
                     spectrum->stats.scale[c]);
}

// Recordings pass through float32 whatever type they arrive in.
static double noise_of(const pd_spectrum *spectrum, int64_t c, const double *rounding_steps) {
    const double epsilon = spectrum->stats.needs_double[c] ? DBL_EPSILON : FLT_EPSILON;
    const double step = rounding_steps[c] * spectrum->stats.scale[c];
    return fmax(
        fmax(epsilon * magnitude_of(spectrum, c), FLT_EPSILON * spectrum->typical_deviation[c]),
        1.5 * step / sqrt(12));
}

static polyad_status measure_against_noise(const polyad_tensor *factor,
                                           const double *rounding_steps, pd_spectrum *spectrum) {
    const int64_t channels = factor->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor relative =
        pd_scope_matrix(&scope, factor->type, channels, spectrum->varying);
    double *weights = pd_scope_array(&scope, channels, sizeof *weights);
    PD_TRY(scope.status);
    double resolution = 0;
    for (int64_t c = 0; c < channels; c++) {
        spectrum->noise[c] = spectrum->deviation[c] > 0 ? noise_of(spectrum, c, rounding_steps) : 0;
        weights[c] = spectrum->deviation[c] > 0 ? 1 / spectrum->noise[c] : 0;
        resolution = hypot(resolution, 8 * DBL_EPSILON * magnitude_of(spectrum, c) * weights[c]);
    }
    pd_scale_mode(factor, 0, weights, &relative);
    PD_TRY(pd_svd(&relative, &spectrum->directions, spectrum->strengths, NULL));
    spectrum->rank = spectrum->resolved = 0;
    for (int64_t i = 0; i < spectrum->varying; i++) {
        spectrum->rank += spectrum->strengths[i] > 1;
        spectrum->resolved += spectrum->strengths[i] > fmin(1, resolution);
    }
    return POLYAD_OK;
}

// Forgets the steps of the channels that would lose too much, and says whether there were any.
static bool forget_costly_steps(const pd_spectrum *spectrum, double *steps) {
    bool forgot = false;
    for (int64_t c = 0; c < spectrum->directions.extent[0]; c++) {
        double dropped = 0;
        for (int64_t i = spectrum->rank; i < spectrum->varying; i++)
            dropped = hypot(dropped,
                            cabs(pd_entry(&spectrum->directions, c, i)) * spectrum->strengths[i]);
        if (steps[c] > 0 &&
            dropped * spectrum->noise[c] > sqrt(ROUNDING_BUDGET) * spectrum->deviation[c]) {
            steps[c] = 0;
            forgot = true;
        }
    }
    return forgot;
}

polyad_status pd_spectrum_take(pd_scope *scope, const polyad_source *source,
                               const double *rounding_steps, pd_spectrum *spectrum) {
    const int64_t channels = pd_channels(source);
    const polyad_type type = pd_double_type(source->samples.type);
    *spectrum = (pd_spectrum){0};
    PD_TRY(pd_channel_stats_take(scope, source, &spectrum->stats));
    for (int64_t c = 0; c < channels; c++)
        spectrum->varying += spectrum->stats.peak[c] > 0;
    if (spectrum->varying == 0)
        return PD_FAIL(POLYAD_ERROR_DATA, "every channel is constant over the %" PRId64 " samples",
                       spectrum->stats.samples);
    const polyad_tensor covariance = pd_scope_matrix(scope, type, channels, channels);
    const polyad_tensor factor = pd_scope_matrix(scope, type, channels, spectrum->varying);
    spectrum->directions = pd_scope_matrix(scope, type, channels, spectrum->varying);
    spectrum->strengths = pd_scope_array(scope, spectrum->varying, sizeof(double));
    spectrum->deviation = pd_scope_array(scope, channels, sizeof(double));
    spectrum->typical_deviation = pd_scope_array(scope, channels, sizeof(double));
    spectrum->noise = pd_scope_array(scope, channels, sizeof(double));
    double *steps = pd_scope_zeros(scope, channels, sizeof *steps);
    PD_TRY(scope->status);

    const pd_sample_view view = pd_standard_view(source, &spectrum->stats);
    PD_TRY(pd_covariance(&view, &covariance));
    for (int64_t c = 0; c < channels; c++)
        spectrum->typical_deviation[c] = spectrum->deviation[c] =
            sqrt(creal(pd_entry(&covariance, c, c)));
    PD_TRY(pd_discount_spikes(source, &spectrum->stats, spectrum->typical_deviation,
                              &spectrum->spike));
    PD_TRY(find_factor(source, spectrum, &covariance, &factor));
    if (rounding_steps)
        memcpy(steps, rounding_steps, (size_t)channels * sizeof *steps);
    do {
        PD_TRY(measure_against_noise(&factor, steps, spectrum));
    } while (forget_costly_steps(spectrum, steps));
    return POLYAD_OK;
}
