#include "ica/whitening/spectrum.h"

#include "ica/whitening/factor.h"
#include "tensor/linalg/gram.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>
#include <string.h>

// Whitening grows with the cube of the channels, or of the samples if they are fewer.
enum {
    MOST_DIRECTIONS = 8192
};

static const double ROUNDING_BUDGET = 0.01; // of a channel's variance

static double magnitude_of(const pd_spectrum *spectrum, int64_t c) {
    return hypot(spectrum->deviation[c],
                 cabs(pd_get(spectrum->directions.type, spectrum->stats.mean, c)) *
                     spectrum->stats.scale[c]);
}

// Recordings pass through float32 whatever type they arrive in. Few samples crowd the noise of all
// channels into the directions that they span.
static void set_noise(const pd_spectrum *spectrum, int64_t c, double step) {
    const double epsilon = spectrum->stats.needs_double[c] ? DBL_EPSILON : FLT_EPSILON;
    const double crowding =
        fmax(1, 0.75 * (1 + sqrt((double)spectrum->varying / (double)spectrum->stats.samples)));
    spectrum->arithmetic_noise[c] = crowding * fmax(epsilon * magnitude_of(spectrum, c),
                                                    FLT_EPSILON * spectrum->typical_deviation[c]);
    spectrum->noise[c] = fmax(spectrum->arithmetic_noise[c],
                              crowding * 1.5 * step * spectrum->stats.scale[c] / sqrt(12));
}

typedef struct {
    polyad_tensor factor; // of the covariance, with each row over its divisor
    double *divisors, *steps;
    int64_t wanted; // directions, even if they are below the noise
} measurement;

static polyad_status measure_against_noise(pd_scope *owner, const measurement *job,
                                           pd_spectrum *spectrum) {
    const polyad_tensor *relative = &job->factor;
    const int64_t channels = relative->extent[0];
    const int64_t n = spectrum->spanned;
    const bool is_wide = pd_is_wide(spectrum);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor right = pd_scope_matrix(&scope, relative->type, is_wide ? n : 0, n);
    double *weights = pd_scope_zeros(&scope, channels, sizeof *weights);
    PD_TRY(scope.status);
    double resolution = 0;
    for (int64_t c = 0; c < channels; c++) {
        if (spectrum->deviation[c] == 0)
            continue;
        set_noise(spectrum, c, job->steps[c]);
        weights[c] = job->divisors[c] / spectrum->noise[c];
        job->divisors[c] = spectrum->noise[c];
        resolution =
            hypot(resolution, 8 * DBL_EPSILON * magnitude_of(spectrum, c) / spectrum->noise[c]);
    }
    pd_scale_mode(relative, 0, weights, relative);
    PD_TRY(is_wide ? pd_tall_svd(relative, spectrum->strengths, &right)
                   : pd_svd(relative, &spectrum->directions, spectrum->strengths, NULL));
    spectrum->rank = spectrum->resolved = 0;
    for (int64_t i = 0; i < n; i++) {
        spectrum->rank += spectrum->strengths[i] > 1;
        spectrum->resolved += spectrum->strengths[i] > fmin(1, resolution);
    }
    if (!is_wide)
        return POLYAD_OK;
    spectrum->directions =
        pd_scope_matrix(owner, relative->type, channels,
                        pd_max(spectrum->rank, pd_min(job->wanted, spectrum->resolved)));
    PD_TRY(owner->status);
    return pd_left_vectors(relative, spectrum->strengths, &right, &spectrum->directions);
}

bool pd_loses_signal(const pd_spectrum *spectrum, int64_t kept, int64_t channel) {
    double squares = 0;
    for (int64_t i = 0; i < kept; i++)
        squares += pd_squared_magnitude(pd_entry(&spectrum->directions, channel, i) *
                                        spectrum->strengths[i]);
    return sqrt(squares) * spectrum->noise[channel] <
           sqrt(1 - ROUNDING_BUDGET) * spectrum->deviation[channel];
}

// Forgets the steps of the channels that would lose too much, and says whether there were any.
static bool forget_costly_steps(const pd_spectrum *spectrum, double *steps) {
    bool forgot = false;
    for (int64_t c = 0; c < spectrum->directions.extent[0]; c++) {
        if (steps[c] > 0 && pd_loses_signal(spectrum, spectrum->rank, c)) {
            steps[c] = 0;
            forgot = true;
        }
    }
    return forgot;
}

static polyad_status count_spanned(int64_t channels, pd_spectrum *spectrum) {
    const int64_t samples = spectrum->stats.samples;
    for (int64_t c = 0; c < channels; c++)
        spectrum->varying += spectrum->stats.peak[c] > 0;
    if (spectrum->varying == 0)
        return PD_FAIL(POLYAD_ERROR_DATA, "every channel is constant over the %" PRId64 " samples",
                       samples);
    spectrum->spanned = pd_min(spectrum->varying, samples - 1);
    PD_REQUIRE((pd_is_wide(spectrum) ? samples : channels) <= MOST_DIRECTIONS,
               "%" PRId64 " samples of %" PRId64
               " channels are past the limit: one of the two must be at most %d",
               samples, channels, MOST_DIRECTIONS);
    return POLYAD_OK;
}

polyad_status pd_spectrum_take(pd_scope *scope, const polyad_source *source,
                               const polyad_ica_options *options, pd_spectrum *spectrum) {
    const int64_t channels = pd_channels(source);
    const size_t bytes = (size_t)channels * sizeof(double);
    *spectrum = (pd_spectrum){0};
    PD_TRY(pd_channel_stats_take(scope, source, &spectrum->stats));
    PD_TRY(count_spanned(channels, spectrum));
    spectrum->directions = pd_scope_matrix(scope, pd_double_type(source->samples.type), channels,
                                           pd_is_wide(spectrum) ? 0 : spectrum->varying);
    spectrum->strengths = pd_scope_array(scope, spectrum->spanned, sizeof(double));
    spectrum->deviation = pd_scope_zeros(scope, 1, bytes);
    spectrum->typical_deviation = pd_scope_array(scope, 1, bytes);
    spectrum->noise = pd_scope_zeros(scope, 1, bytes);
    spectrum->arithmetic_noise = pd_scope_zeros(scope, 1, bytes);
    PD_TRY(scope->status);
    PD_AUTO(pd_scope) own = {0};
    measurement job = {.divisors = pd_scope_array(&own, 1, bytes),
                       .steps = pd_scope_zeros(&own, 1, bytes),
                       .wanted = options->components};
    PD_TRY(own.status);

    PD_TRY(pd_covariance_factor(&own, source, &spectrum->stats, spectrum->varying,
                                spectrum->deviation, &job.factor));
    memcpy(spectrum->typical_deviation, spectrum->deviation, bytes);
    PD_TRY(pd_discount_spikes(source, &spectrum->stats, spectrum->typical_deviation,
                              &spectrum->spike));
    for (int64_t c = 0; c < channels; c++) {
        job.divisors[c] = 1;
        job.steps[c] = options->rounding_steps ? options->rounding_steps[c] : 0;
    }
    do {
        PD_TRY(measure_against_noise(scope, &job, spectrum));
    } while (forget_costly_steps(spectrum, job.steps));
    return POLYAD_OK;
}

polyad_status pd_principal_filters(const pd_spectrum *spectrum, int64_t first,
                                   const polyad_tensor *filters) {
    const int64_t count = filters->extent[0];
    const int64_t channels = filters->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    double *inverses = pd_scope_array(&scope, channels + count, sizeof *inverses);
    PD_TRY(scope.status);
    for (int64_t c = 0; c < channels; c++)
        inverses[c] = spectrum->noise[c] > 0 ? 1 / spectrum->noise[c] : 0;
    for (int64_t i = 0; i < count; i++)
        inverses[channels + i] = 1 / spectrum->strengths[first + i];
    const polyad_tensor directions = pd_range(&spectrum->directions, 1, first, count);
    const polyad_tensor columns = pd_transposed(filters);
    pd_scale_mode(&directions, 0, inverses, &columns);
    pd_scale_mode(&columns, 1, inverses + channels, &columns);
    pd_conjugate(filters);
    return POLYAD_OK;
}

bool pd_spread_exceeds(const pd_spectrum *spectrum, const double *deviations, double factor) {
    double lowest = INFINITY;
    double highest = 0;
    for (int64_t c = 0; c < spectrum->directions.extent[0]; c++) {
        const double deviation = deviations[c] / spectrum->stats.scale[c];
        lowest = deviation > 0 ? fmin(lowest, deviation) : lowest;
        highest = fmax(highest, deviation);
    }
    return highest > factor * lowest;
}
