#include "ica/whitening/count.h"

#include "ica/whitening/gaussian_floor.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/moments.h"

#include <math.h>

enum {
    MOST_NOISE_AXES = 8,
    FEWEST_IN_FLOOR = 6, // directions; a random mixing matrix may make fewer level
    LAG_COUNT = 12
};

static const int64_t LAGS[LAG_COUNT] = {1, 2, 3, 4, 6, 9, 14, 22, 36, 64, 128, 256};

polyad_status pd_too_few_samples(int64_t samples, int64_t components) {
    return PD_FAIL(POLYAD_ERROR_DATA,
                   "%" PRId64 " samples are too few for %" PRId64
                   " components (samples are rows, channels are columns); ask for fewer",
                   samples, components);
}

// The scope owns `filters`, which give some of the axes at unit variance.
static polyad_status filters_of(pd_scope *scope, const pd_whitening *whitening,
                                const pd_principal_axes *axes, int64_t first, int64_t count,
                                polyad_tensor *filters) {
    const polyad_tensor chosen = pd_range(&axes->analysis, 0, first, count);
    const polyad_tensor rows = pd_scope_copy(scope, chosen.type, &chosen);
    double *norms = pd_scope_array(scope, count, sizeof *norms);
    *filters = pd_scope_matrix(scope, rows.type, count, whitening->full.forward.extent[1]);
    PD_TRY(scope->status);
    const polyad_tensor columns = pd_transposed(&rows);
    pd_normalize_columns(&columns, norms);
    return pd_matmul(&rows, &whitening->full.forward, filters);
}

// For moments of order 2 and 3: T / (1 + 2 sum of |r(lag)|^order), with r the autocorrelation of
// the axes after the first `sources`. `for_cubes` may be NULL.
static polyad_status effective_samples(const polyad_source *source, const pd_whitening *whitening,
                                       const pd_principal_axes *axes, int64_t sources,
                                       double *for_squares, double *for_cubes) {
    const int64_t total = whitening->spectrum.stats.samples;
    const int64_t count = pd_min(axes->count - sources, MOST_NOISE_AXES);
    int64_t lags = 0;
    while (lags < LAG_COUNT && 8 * LAGS[lags] <= total)
        lags++;
    *for_squares = (double)total;
    if (for_cubes)
        *for_cubes = (double)total;
    if (count == 0 || lags == 0)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor filters;
    double *found = pd_scope_array(&scope, lags * count, sizeof *found);
    PD_TRY(
        filters_of(&scope, whitening, axes, (sources + axes->count - count) / 2, count, &filters));
    pd_sample_view view = pd_standard_view(source, &whitening->spectrum.stats);
    view.projection = &filters;
    PD_TRY(pd_autocovariances(&view, lags, LAGS, found));
    const double chance = fmax(0.1, 4 / sqrt((double)(total * count)));
    double memory[2] = {1, 1};
    for (int64_t i = 0; i < lags; i++) {
        double r = 0;
        for (int64_t j = 0; j < count; j++)
            r += found[i * count + j] / (double)count;
        for (int order = 2; order <= 3 && fabs(r) > chance; order++)
            memory[order - 2] +=
                2 * pow(fabs(r), order) * (double)(LAGS[i] - (i ? LAGS[i - 1] : 0));
    }
    *for_squares = fmax((double)total / memory[0], 2);
    if (for_cubes)
        *for_cubes = fmax((double)total / memory[1], 2);
    return POLYAD_OK;
}

// The directions that exceed a known noise by more than a sample covariance of it would.
static int64_t count_above_noise(const pd_principal_axes *axes, int64_t directions,
                                 double samples) {
    const double edge = pow(1 + (sqrt((double)directions) + 3) / sqrt(samples), 2);
    int64_t count = 0;
    while (count < axes->count && axes->versus_noise[count] > edge)
        count++;
    return count;
}

static polyad_status count_by_mdl(const polyad_source *source, const polyad_ica_options *options,
                                  const pd_principal_axes *axes, pd_whitening *whitening,
                                  int64_t *count) {
    const pd_spectrum *spectrum = &whitening->spectrum;
    // The directions that were dropped as rounding are all the noise if they are too many for a
    // reference and some repaired channels, or if no other floor is in sight or expected.
    const int64_t dropped = spectrum->spanned - axes->count;
    if (dropped >= 2 && 4 * dropped >= spectrum->spanned)
        return POLYAD_OK;
    // In wide samples it is the channels that average the noise.
    const bool is_wide = pd_is_wide(spectrum);
    pd_scree scree = {.variances = axes->versus_noise,
                      .count = axes->count,
                      .samples = (double)(is_wide ? spectrum->varying : spectrum->stats.samples),
                      .is_complex = pd_is_complex(axes->analysis.type),
                      .is_rough = whitening->sensor_types > 1 && !options->noise_covariance};
    const int64_t least = whitening->counts_unasked ? 0 : 1;
    int64_t found = pd_count_by_mdl(&scree, least);
    const bool sees_no_floor = dropped > 0 && found == axes->count - 1 && !options->white_noise;
    if (!is_wide) {
        PD_TRY(effective_samples(source, whitening, axes, found, &scree.samples, NULL));
        found = pd_count_by_mdl(&scree, least);
    }
    const pd_count_basis basis = pd_confirm_count(&scree, &found);
    if (!sees_no_floor || found < axes->count - 1) {
        whitening->count_basis = basis;
        *count = pd_min(*count, found);
    }
    // A count that nobody asked for must leave samples enough to see the floor, and to separate.
    if (whitening->counts_unasked && (*count == 0 || 4 * *count > spectrum->stats.samples))
        return pd_too_few_samples(spectrum->stats.samples, spectrum->varying);
    return POLYAD_OK;
}

// Of the axes after the first `sources`.
static polyad_status is_rest_gaussian(const polyad_source *source, const pd_whitening *whitening,
                                      const pd_principal_axes *axes, int64_t sources,
                                      bool *is_gaussian) {
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor filters;
    double for_squares = 0;
    double for_cubes = 0;
    PD_TRY(effective_samples(source, whitening, axes, sources, &for_squares, &for_cubes));
    PD_TRY(filters_of(&scope, whitening, axes, sources, axes->count - sources, &filters));
    pd_sample_view view = pd_standard_view(source, &whitening->spectrum.stats);
    view.projection = &filters;
    return pd_is_gaussian_floor(&view, for_squares, for_cubes, is_gaussian);
}

// Nobody asked for this count, so all is kept unless what would go is plainly sensor noise.
static polyad_status count_above_floor(const polyad_source *source, const pd_whitening *whitening,
                                       const pd_principal_axes *axes, int64_t *count) {
    pd_scree scree = {.variances = axes->versus_noise,
                      .count = axes->count,
                      .samples = (double)whitening->spectrum.stats.samples,
                      .is_complex = pd_is_complex(axes->analysis.type)};
    PD_TRY(effective_samples(source, whitening, axes, pd_count_by_mdl(&scree, 0), &scree.samples,
                             NULL));
    const int64_t found = pd_count_by_mdl(&scree, 0);
    *count = axes->count;
    if (!pd_has_plain_floor(&scree, found, FEWEST_IN_FLOOR))
        return POLYAD_OK;
    bool is_noise = false;
    PD_TRY(is_rest_gaussian(source, whitening, axes, found, &is_noise));
    if (is_noise)
        *count = found;
    return POLYAD_OK;
}

// These samples may have more sources than those that the start comes from.
static polyad_status count_by_start(const polyad_source *source, const polyad_ica_options *options,
                                    const pd_principal_axes *axes, pd_whitening *whitening,
                                    int64_t *count) {
    *count = options->start->extent[0];
    int64_t above_noise = axes->count;
    PD_TRY(count_by_mdl(source, options, axes, whitening, &above_noise));
    bool is_noise = above_noise <= *count;
    if (is_noise && !pd_is_wide(&whitening->spectrum))
        PD_TRY(is_rest_gaussian(source, whitening, axes, *count, &is_noise));
    whitening->count_basis = is_noise ? PD_COUNT_PLAIN : PD_COUNT_DOUBTFUL;
    return POLYAD_OK;
}

polyad_status pd_count_sources(const polyad_source *source, const polyad_ica_options *options,
                               const pd_principal_axes *axes, pd_whitening *whitening,
                               int64_t *count) {
    const pd_spectrum *spectrum = &whitening->spectrum;
    if (whitening->drops_floor)
        return count_above_floor(source, whitening, axes, count);
    if (whitening->follows_start)
        return count_by_start(source, options, axes, whitening, count);
    int64_t most = axes->count;
    if (options->noise_covariance && !options->components) {
        const int64_t directions = pd_is_wide(spectrum) ? spectrum->varying : axes->count;
        double samples = (double)spectrum->stats.samples;
        PD_TRY(effective_samples(source, whitening, axes,
                                 count_above_noise(axes, directions, samples), &samples, NULL));
        most = count_above_noise(axes, directions, samples);
    }
    int64_t positive = 0;
    double total = 0;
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
    return options->count_by_mdl || whitening->counts_unasked
               ? count_by_mdl(source, options, axes, whitening, count)
               : POLYAD_OK;
}
