// Prewhitening (De Lathauwer, De Moor and Vandewalle 2000, section 3.2.1): z = S^-1 U' x, with U S
// the truncated SVD of the centred samples x over the square root of their number.
#include "ica/whitening/whitening.h"

#include <math.h>

polyad_status pd_check_whitening_options(const polyad_source *source,
                                         const polyad_ica_options *options) {
    const int64_t channels = pd_channels(source);
    const int counts =
        (options->components != 0) + (options->variance_share != 0) + options->count_by_mdl;
    PD_REQUIRE(options->components >= 0,
               "%" PRId64 " components cannot come from %" PRId64 " channels", options->components,
               channels);
    PD_REQUIRE(options->variance_share >= 0 && options->variance_share <= 1,
               "the share of variance must lie between 0 and 1, not %g", options->variance_share);
    PD_REQUIRE(counts <= 1,
               "the components are counted in one way: by number, by share of variance or by MDL");
    PD_REQUIRE(
        !options->white_noise || (counts == 1 && options->components < channels),
        "the variance of white noise can be estimated only with fewer components than channels");
    PD_REQUIRE(!options->white_noise || !options->noise_covariance,
               "the noise is either white or of a known covariance");
    for (int64_t c = 0; options->rounding_steps && c < channels; c++)
        PD_REQUIRE(options->rounding_steps[c] >= 0 && isfinite(options->rounding_steps[c]),
                   "the rounding step of channel %" PRId64 " is %g", c, options->rounding_steps[c]);
    const polyad_tensor *noise = options->noise_covariance;
    if (!noise)
        return POLYAD_OK;
    PD_TRY(pd_check_like("the noise covariance", noise, noise->type, 2,
                         (int64_t[]){channels, channels}));
    PD_REQUIRE(pd_is_complex(source->samples.type) || !pd_is_complex(noise->type),
               "real samples cannot have a complex noise covariance");
    PD_TRY(pd_check_finite("noise_covariance", noise));
    for (int64_t i = 0; i < channels; i++) {
        for (int64_t j = 0; j <= i; j++) {
            const double bound =
                sqrt(creal(pd_entry(noise, i, i))) * sqrt(creal(pd_entry(noise, j, j)));
            PD_REQUIRE(
                cabs(pd_entry(noise, i, j)) <= 1.001 * bound &&
                    cabs(pd_entry(noise, i, j) - conj(pd_entry(noise, j, i))) <= 1e-3 * bound,
                "the noise covariance is not symmetric and positive at [%" PRId64 ", %" PRId64 "]",
                i, j);
        }
    }
    return POLYAD_OK;
}

static polyad_status count_directions(const pd_spectrum *spectrum,
                                      const polyad_ica_options *options, int64_t *directions) {
    const int64_t wanted = options->components;
    const int64_t samples = spectrum->stats.samples;
    const int64_t most = wanted ? wanted : options->variance_share > 0 ? 1 : spectrum->varying;
    if (samples <= most)
        return PD_FAIL(POLYAD_ERROR_DATA,
                       "%" PRId64 " samples are too few for %" PRId64
                       " components (samples are rows, channels are columns)",
                       samples, most);
    if (wanted > spectrum->resolved)
        return PD_FAIL(POLYAD_ERROR_DATA,
                       "%" PRId64 " components were asked for, but the channels span only %" PRId64
                       " directions",
                       wanted, spectrum->resolved);
    if (spectrum->rank == 0 && !wanted)
        return PD_FAIL(POLYAD_ERROR_DATA, "the channels vary by no more than their rounding noise");
    *directions = pd_max(wanted, spectrum->rank);
    return POLYAD_OK;
}

polyad_status pd_whiten(pd_scope *scope, const polyad_source *source,
                        const polyad_ica_options *options, pd_whitening *whitening) {
    const pd_spectrum *spectrum = &whitening->spectrum;
    const int64_t channels = pd_channels(source);
    int64_t directions = 0;
    PD_TRY(pd_spectrum_take(scope, source, options->rounding_steps, &whitening->spectrum));
    // A method that finds more components than directions has no use for those of rounding noise.
    polyad_ica_options within_rank = *options;
    if (options->components > spectrum->rank &&
        polyad_ica_method_describe(options->method)->accepts & POLYAD_ACCEPTS_MORE_COMPONENTS)
        within_rank.components = 0;
    options = &within_rank;
    PD_TRY(count_directions(spectrum, options, &directions));
    const pd_whitener full = {
        .forward = pd_scope_matrix(scope, spectrum->directions.type, directions, channels),
        .backward = pd_scope_matrix(scope, spectrum->directions.type, channels, directions)};
    PD_TRY(scope->status);
    for (int64_t c = 0; c < channels; c++) {
        for (int64_t i = 0; i < directions; i++) {
            const pd_scalar direction = pd_entry(&spectrum->directions, c, i);
            const double size = spectrum->noise[c] * spectrum->strengths[i];
            pd_set_entry(&full.backward, c, i, direction * size);
            pd_set_entry(&full.forward, i, c, size > 0 ? conj(direction) / size : 0);
        }
    }
    whitening->full = whitening->signal = full;
    whitening->standardized = false;
    whitening->noise_variance = 0;
    const bool reduces = (options->components && options->components < directions) ||
                         options->variance_share > 0 || options->count_by_mdl;
    return reduces || options->noise_covariance ? pd_find_signal_subspace(scope, options, whitening)
                                                : POLYAD_OK;
}

pd_sample_view pd_whitened_view(const polyad_source *source, const pd_whitening *whitening) {
    pd_sample_view view = pd_standard_view(source, &whitening->spectrum.stats);
    view.projection = &whitening->signal.forward;
    view.is_single = pd_is_single(source->samples.type);
    return view;
}
