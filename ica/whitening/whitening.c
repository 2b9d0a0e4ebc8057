// Prewhitening (De Lathauwer, De Moor and Vandewalle 2000, section 3.2.1): z = S^-1 U' x, with U S
// the truncated SVD of the centred samples x over the square root of their number.
#include "ica/whitening/whitening.h"

#include "ica/whitening/count.h"
#include "ica/whitening/rounding.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    AMPLE_PER_ENTRY = 5 // samples, for each entry of the unmixing matrix
};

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
    if (samples <= wanted)
        return pd_too_few_samples(samples, wanted);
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

static polyad_status whiten_fully(pd_scope *scope, const pd_spectrum *spectrum, int64_t count,
                                  pd_whitener *full) {
    const polyad_tensor directions = pd_range(&spectrum->directions, 1, 0, count);
    full->forward = pd_scope_matrix(scope, directions.type, count, directions.extent[0]);
    full->backward = pd_scope_matrix(scope, directions.type, directions.extent[0], count);
    PD_TRY(scope->status);
    pd_scale_mode(&directions, 0, spectrum->noise, &full->backward);
    pd_scale_mode(&full->backward, 1, spectrum->strengths, &full->backward);
    PD_TRY(pd_principal_filters(spectrum, 0, &full->forward));
    return pd_ignore_reference(spectrum, &full->forward);
}

// A method's every pass would otherwise read all the channels again.
static polyad_status hold_whitened(pd_scope *scope, const polyad_source *source,
                                   pd_whitening *whitening) {
    const polyad_tensor *forward = &whitening->signal.forward;
    const int64_t n = forward->extent[0];
    pd_sample_view view = pd_standard_view(source, &whitening->spectrum.stats);
    view.projection = forward;
    PD_TRY(pd_hold_samples(scope, &view, &whitening->held.samples));
    pd_whitening *of_held = pd_scope_array(scope, 1, sizeof *of_held);
    double *zeros = pd_scope_zeros(scope, 2 * n, sizeof *zeros);
    double *ones = pd_scope_array(scope, n, sizeof *ones);
    const polyad_tensor identity = pd_scope_matrix(scope, forward->type, n, n);
    const polyad_tensor root =
        pd_scope_matrix(scope, forward->type, n, whitening->full.backward.extent[1]);
    PD_TRY(scope->status);
    for (int64_t i = 0; i < n; i++)
        ones[i] = 1;
    pd_set_identity(&identity);
    *of_held = (pd_whitening){
        .spectrum = {.stats = {.samples = view.expected_samples, .mean = zeros, .scale = ones},
                     .deviation = ones},
        .full = {.backward = root},
        .signal = {.forward = identity, .backward = identity}};
    whitening->of_held = of_held;
    return pd_matmul(forward, &whitening->full.backward, &root);
}

static bool is_counted(const polyad_ica_options *options) {
    return options->components || options->variance_share > 0 || options->count_by_mdl ||
           options->noise_covariance;
}

// The default method may have reduced the recording that a start comes from.
static bool follows_start(const polyad_ica_options *options, int64_t directions) {
    const polyad_tensor *start = options->start;
    return options->method == POLYAD_ICA_AUTO && !is_counted(options) && start &&
           start->order == 2 && start->extent[0] > 0 && start->extent[0] < directions;
}

static polyad_status whiten(pd_scope *scope, const polyad_source *source,
                            const polyad_ica_options *options, bool is_for_fit,
                            pd_whitening *whitening) {
    pd_spectrum *spectrum = &whitening->spectrum;
    int64_t directions = 0;
    *whitening = (pd_whitening){0};
    PD_TRY(pd_spectrum_take(scope, source, options, spectrum));
    PD_TRY(pd_drop_arithmetic(source, spectrum));
    // A method that finds more components than directions has no use for those of rounding noise.
    polyad_ica_options within_rank = *options;
    if (options->components > spectrum->rank &&
        polyad_ica_method_describe(options->method)->accepts & POLYAD_ACCEPTS_MORE_COMPONENTS)
        within_rank.components = 0;
    options = &within_rank;
    PD_TRY(count_directions(spectrum, options, &directions));
    PD_TRY(whiten_fully(scope, spectrum, directions, &whitening->full));
    whitening->signal = whitening->full;
    whitening->follows_start = is_for_fit && follows_start(options, directions);
    if (whitening->follows_start)
        return pd_find_signal_subspace(scope, source, options, whitening);
    whitening->counts_unasked = is_for_fit && pd_is_wide(spectrum) && !is_counted(options);
    const bool takes_all = options->components == directions && !options->noise_covariance;
    if (whitening->counts_unasked || (is_counted(options) && !takes_all))
        PD_TRY(pd_find_signal_subspace(scope, source, options, whitening));
    return POLYAD_OK;
}

// Among n directions, a search finds false sources in the noise until there are about 3 n^2
// samples.
static polyad_status drop_floor(pd_scope *scope, const polyad_source *source,
                                const polyad_ica_options *options, pd_whitening *whitening) {
    const int64_t n = whitening->full.forward.extent[0];
    if (options->method != POLYAD_ICA_AUTO || is_counted(options) || options->start ||
        pd_is_wide(&whitening->spectrum) ||
        whitening->spectrum.stats.samples >= AMPLE_PER_ENTRY * n * n)
        return POLYAD_OK;
    pd_whitening reduced = *whitening;
    reduced.drops_floor = true;
    PD_TRY(pd_find_signal_subspace(scope, source, options, &reduced));
    if (reduced.signal.forward.extent[0] < n)
        *whitening = reduced;
    return POLYAD_OK;
}

polyad_status pd_whiten_as_asked(pd_scope *scope, const polyad_source *source,
                                 const polyad_ica_options *options, pd_whitening *whitening) {
    return whiten(scope, source, options, false, whitening);
}

polyad_status pd_whiten(pd_scope *scope, const polyad_source *source,
                        const polyad_ica_options *options, pd_whitening *whitening) {
    PD_TRY(whiten(scope, source, options, true, whitening));
    PD_TRY(drop_floor(scope, source, options, whitening));
    // Held samples have no breaks between epochs.
    const bool uses_lags =
        polyad_ica_method_describe(options->method)->accepts & POLYAD_ACCEPTS_LAGS;
    return pd_is_wide(&whitening->spectrum) && !uses_lags ? hold_whitened(scope, source, whitening)
                                                          : POLYAD_OK;
}

pd_sample_view pd_whitened_view(const polyad_source *source, const pd_whitening *whitening) {
    if (whitening->of_held)
        return pd_whitened_view(&whitening->held, whitening->of_held);
    pd_sample_view view = pd_standard_view(source, &whitening->spectrum.stats);
    view.projection = &whitening->signal.forward;
    view.is_single = pd_is_single(source->samples.type);
    return view;
}
