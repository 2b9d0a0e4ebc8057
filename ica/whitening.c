#include "ica/whitening.h"

#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static const double WIDEST_COMMON_UNIT = 1e4; // deviations further apart cannot share a unit

static polyad_status choose_components(const pd_spectrum *spectrum, int64_t wanted,
                                       int64_t *components) {
    const int64_t samples = spectrum->survey.samples;
    const int64_t most = wanted ? wanted : spectrum->varying;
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
    *components = wanted ? wanted : spectrum->rank;
    return POLYAD_OK;
}

// Whitens the spectrum's leading directions.
static void whiten_directions(const pd_spectrum *spectrum, const polyad_tensor *whitener,
                              const polyad_tensor *dewhitener) {
    for (int64_t c = 0; c < dewhitener->extent[0]; c++) {
        for (int64_t i = 0; i < dewhitener->extent[1]; i++) {
            const pd_scalar direction = pd_entry(&spectrum->directions, c, i);
            const double size = spectrum->noise[c] * spectrum->strengths[i];
            pd_set_entry(dewhitener, c, i, direction * size);
            pd_set_entry(whitener, i, c, size > 0 ? conj(direction) / size : 0);
        }
    }
}

static bool units_differ(const pd_spectrum *spectrum) {
    double lowest = INFINITY;
    double highest = 0;
    for (int64_t c = 0; c < spectrum->directions.extent[0]; c++) {
        const double deviation = spectrum->typical_deviation[c] / spectrum->survey.scale[c];
        lowest = deviation > 0 ? fmin(lowest, deviation) : lowest;
        highest = fmax(highest, deviation);
    }
    return highest > WIDEST_COMMON_UNIT * lowest;
}

// Keeps the principal components, in the channels' own units, of all that is not noise.
static polyad_status whiten_reduced(const pd_whitening *whitening) {
    const pd_spectrum *spectrum = &whitening->spectrum;
    const polyad_type type = whitening->whitener.type;
    const int64_t channels = spectrum->directions.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor whitener = pd_scope_matrix(&scope, type, spectrum->rank, channels);
    const polyad_tensor dewhitener = pd_scope_matrix(&scope, type, channels, spectrum->rank);
    const polyad_tensor in_units = pd_scope_matrix(&scope, type, channels, spectrum->rank);
    const polyad_tensor principal =
        pd_scope_matrix(&scope, type, whitening->whitener.extent[0], spectrum->rank);
    double *units = pd_scope_array(&scope, channels, sizeof *units);
    PD_TRY(scope.status);
    for (int64_t c = 0; c < channels; c++) {
        const double per_unit =
            whitening->standardized ? spectrum->typical_deviation[c] : spectrum->survey.scale[c];
        units[c] = per_unit > 0 ? 1 / per_unit : 0;
    }
    whiten_directions(spectrum, &whitener, &dewhitener);
    pd_scale_mode(&dewhitener, 0, units, &in_units);
    PD_TRY(pd_svd(&in_units, NULL, NULL, &principal));
    PD_TRY(pd_matmul(&principal, &whitener, &whitening->whitener));
    return pd_matmul_adjoint(&dewhitener, &principal, &whitening->dewhitener);
}

polyad_status pd_whiten(pd_scope *scope, const polyad_source *source,
                        const polyad_ica_options *options, pd_whitening *whitening) {
    const pd_spectrum *spectrum = &whitening->spectrum;
    int64_t components = 0;
    PD_TRY(pd_spectrum_take(scope, source, options->rounding_steps, &whitening->spectrum));
    PD_TRY(choose_components(spectrum, options->components, &components));
    whitening->whitener =
        pd_scope_matrix(scope, spectrum->directions.type, components, pd_channels(source));
    whitening->dewhitener =
        pd_scope_matrix(scope, spectrum->directions.type, pd_channels(source), components);
    PD_TRY(scope->status);
    whitening->standardized =
        components < spectrum->rank && (options->standardize || units_differ(spectrum));
    if (components < spectrum->rank)
        return whiten_reduced(whitening);
    whiten_directions(spectrum, &whitening->whitener, &whitening->dewhitener);
    return POLYAD_OK;
}

pd_feed pd_whitened_feed(const polyad_source *source, const pd_whitening *whitening) {
    pd_feed feed = pd_standard_feed(source, &whitening->spectrum.survey);
    feed.projection = &whitening->whitener;
    feed.is_single = pd_is_single(source->samples.type);
    return feed;
}
