// A fit: whiten, find the rotation, and put the result into canonical form.
#include "decomp/canonical.h"
#include "decomp/solvers/monitor.h"
#include "ica/methods.h"
#include "ica/model.h"
#include "ica/whitening.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

// Whitening grows with the cube of this, and a wider matrix is almost surely transposed.
enum {
    MOST_CHANNELS = 8192
};

static polyad_status check_request(const polyad_source *source, const polyad_ica_options *options) {
    PD_TRY(pd_check_source(source));
    const int64_t channels = pd_channels(source);
    PD_REQUIRE(!pd_is_complex(source->samples.type), "ICA takes real samples, not %s",
               polyad_type_name(source->samples.type));
    PD_REQUIRE(channels <= MOST_CHANNELS,
               "%" PRId64
               " channels are past the limit of %d (samples are rows, channels are columns)",
               channels, MOST_CHANNELS);
    PD_REQUIRE((unsigned)options->method <= POLYAD_ICA_JADE, "there is no method %d",
               (int)options->method);
    PD_REQUIRE(options->components >= 0 && options->components <= channels,
               "%" PRId64 " components cannot come from %" PRId64 " channels", options->components,
               channels);
    for (int64_t c = 0; options->rounding_steps && c < channels; c++)
        PD_REQUIRE(options->rounding_steps[c] >= 0 && isfinite(options->rounding_steps[c]),
                   "the rounding step of channel %" PRId64 " is %g", c, options->rounding_steps[c]);
    PD_TRY(pd_check_control(&options->control));
    PD_TRY(pd_check_channel_names(options->channel_names, channels));
    return pd_check_jade_size(options->components);
}

static polyad_status copy_vector(polyad_type type, const double *values, int64_t count,
                                 polyad_tensor *out) {
    const polyad_tensor view = pd_vector_view(type, values, count);
    return polyad_copy(&view, out);
}

static polyad_status report_whitening(const pd_whitening *whitening, polyad_ica_report *report) {
    const pd_spectrum *spectrum = &whitening->spectrum;
    const int64_t channels = spectrum->directions.extent[0];
    report->samples = spectrum->survey.samples;
    report->rank = spectrum->rank;
    report->standardized = whitening->standardized;
    report->spike_sample = spectrum->spike.sample;
    report->spike_channel = spectrum->spike.channel;
    PD_TRY(copy_vector(POLYAD_F64, spectrum->strengths, spectrum->varying, &report->spectrum));
    PD_TRY(copy_vector(POLYAD_F64, spectrum->deviation, channels, &report->deviation));
    for (int64_t c = 0; c < channels; c++)
        ((double *)report->deviation.data)[c] /= spectrum->survey.scale[c];
    return POLYAD_OK;
}

// Joins both stages in the channels' own units.
static polyad_status compose(const pd_whitening *whitening, const polyad_tensor *rotation,
                             const polyad_tensor *unmixing, const polyad_tensor *mixing) {
    const double *scale = whitening->spectrum.survey.scale;
    PD_TRY(pd_matmul(rotation, &whitening->whitener, unmixing));
    PD_TRY(pd_matmul_adjoint(&whitening->dewhitener, rotation, mixing));
    for (int64_t c = 0; c < mixing->extent[0]; c++) {
        for (int64_t j = 0; j < mixing->extent[1]; j++) {
            pd_set_entry(unmixing, j, c, pd_entry(unmixing, j, c) * scale[c]);
            pd_set_entry(mixing, c, j, pd_entry(mixing, c, j) / scale[c]);
        }
    }
    return POLYAD_OK;
}

static polyad_status build_model(const pd_whitening *whitening, const pd_separation *separation,
                                 polyad_ica *model) {
    const polyad_type type = whitening->whitener.type;
    const int64_t components = whitening->whitener.extent[0];
    const int64_t channels = whitening->whitener.extent[1];
    polyad_ica_report *report = &model->report;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor unmixing = pd_scope_matrix(&scope, type, components, channels);
    const polyad_tensor mixing = pd_scope_matrix(&scope, type, channels, components);
    double *norms = pd_scope_array(&scope, components, sizeof *norms);
    int64_t *order = pd_scope_array(&scope, components, sizeof *order);
    PD_TRY(scope.status);
    PD_TRY(copy_vector(type, whitening->spectrum.survey.mean, channels, &model->mean));
    PD_TRY(pd_tensor_new(type, 2, unmixing.extent, &model->unmixing));
    PD_TRY(pd_tensor_new(type, 2, mixing.extent, &model->mixing));
    PD_TRY(pd_tensor_new(POLYAD_F64, 1, &components, &report->kurtosis));
    PD_TRY(pd_tensor_new(POLYAD_F64, 1, &components, &report->variance_share));
    PD_TRY(compose(whitening, &separation->rotation, &unmixing, &mixing));

    for (int64_t j = 0; j < components; j++) {
        const polyad_tensor vector = pd_select(&mixing, 1, j);
        norms[j] = pd_norm(&vector);
    }
    pd_order_falling(components, norms, order);
    const double total = pd_norm(&report->deviation);
    for (int64_t j = 0; j < components; j++) {
        const polyad_tensor vector = pd_select(&mixing, 1, order[j]);
        const pd_scalar phase = pd_canonical_phase(&vector);
        for (int64_t c = 0; c < channels; c++) {
            pd_set_entry(&model->mixing, c, j, pd_entry(&mixing, c, order[j]) * phase);
            pd_set_entry(&model->unmixing, j, c, pd_entry(&unmixing, order[j], c) * conj(phase));
        }
        ((double *)report->kurtosis.data)[j] = separation->kurtosis[order[j]];
        ((double *)report->variance_share.data)[j] = pow(norms[order[j]] / total, 2);
    }
    report->criterion = separation->criterion;
    report->convergence = separation->convergence;
    return POLYAD_OK;
}

polyad_status polyad_ica_fit_source(const polyad_source *source, const polyad_ica_options *options,
                                    polyad_ica *model) {
    const polyad_ica_options settings = options ? *options : (polyad_ica_options){0};
    PD_REQUIRE_POINTER(model);
    PD_TRY(check_request(source, &settings));
    PD_AUTO(pd_scope) scope = {0};
    pd_whitening whitening;
    PD_TRY(pd_whiten(&scope, source, &settings, &whitening));

    const pd_feed whitened = pd_whitened_feed(source, &whitening);
    const int64_t components = whitening.whitener.extent[0];
    pd_separation separation = {
        pd_scope_matrix(&scope, whitening.whitener.type, components, components),
        pd_scope_array(&scope, components, sizeof(double))};
    PD_TRY(scope.status);
    PD_TRY(pd_jade(&whitened, &settings, &separation));

    PD_AUTO(polyad_ica) fitted = {.report.method = POLYAD_ICA_JADE};
    PD_TRY(report_whitening(&whitening, &fitted.report));
    PD_TRY(build_model(&whitening, &separation, &fitted));
    PD_TRY(pd_model_name_channels(settings.channel_names, &fitted));
    PD_HAND_OVER(fitted, model);
    return POLYAD_OK;
}

polyad_status polyad_ica_fit(const polyad_tensor *samples, const polyad_ica_options *options,
                             polyad_ica *model) {
    PD_REQUIRE_POINTER(samples);
    const polyad_source source = polyad_source_of(samples);
    return polyad_ica_fit_source(&source, options, model);
}
