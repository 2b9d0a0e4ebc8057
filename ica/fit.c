// A fit: whiten, find the rotation, form the filters, and put the result into canonical form.
#include "decomp/canonical.h"
#include "decomp/notes.h"
#include "ica/measures/measures.h"
#include "ica/methods/method.h"
#include "ica/models/options.h"
#include "ica/models/sizes.h"
#include "ica/screening/screened_fit.h"
#include "ica/trust/gaussian.h"
#include "ica/whitening/report.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static polyad_status check_request(const polyad_source *source, const polyad_ica_options *options) {
    PD_TRY(pd_check_source(source));
    PD_REQUIRE((unsigned)options->beamformer <= POLYAD_MVDR, "there is no beamformer %d",
               (int)options->beamformer);
    PD_TRY(pd_check_method_options(options, source->samples.type));
    PD_TRY(pd_check_component_count(options, pd_channels(source)));
    PD_TRY(pd_check_whitening_options(source, options));
    PD_TRY(pd_check_given_labels(options, pd_channels(source)));
    polyad_ica_method foreseen = POLYAD_ICA_AUTO;
    return pd_choose_method(options, source->samples.type, options->components, INT64_MAX,
                            &foreseen);
}

// A method that counts the components itself takes as many as the start has, unless it is told.
static int64_t start_rows(const pd_ica_method *method, const polyad_ica_options *options,
                          int64_t directions) {
    if (!method->identify)
        return directions;
    return options->components ? options->components : pd_max(options->start->extent[0], 1);
}

// The second stage that comes closest to an unmixing matrix.
static polyad_status rotation_for(const pd_whitening *whitening, const polyad_tensor *unmixing,
                                  const pd_ica_method *method, const polyad_tensor *rotation) {
    const polyad_tensor *forward = &whitening->signal.forward;
    PD_TRY(pd_check_like("the start", unmixing, unmixing->type, 2,
                         (int64_t[]){rotation->extent[0], forward->extent[1]}));
    PD_REQUIRE(pd_is_complex(forward->type) || !pd_is_complex(unmixing->type),
               "real samples cannot start from a complex matrix");
    PD_TRY(pd_check_finite("start", unmixing));
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor scaled = pd_scope_copy(&scope, forward->type, unmixing);
    double *factors = pd_scope_array(&scope, forward->extent[1], sizeof *factors);
    PD_TRY(scope.status);
    for (int64_t c = 0; c < forward->extent[1]; c++)
        factors[c] = 1 / whitening->spectrum.stats.scale[c];
    pd_scale_mode(&scaled, 1, factors, &scaled);
    PD_TRY(pd_matmul(&scaled, &whitening->signal.backward, rotation));
    const polyad_tensor rows = pd_transposed(rotation);
    pd_normalize_columns(&rows, factors);
    if (method->identify) // whitened, an MVDR filter is its own mixing vector
        return POLYAD_OK;
    if (!method->is_oblique)
        return pd_orthonormalize(rotation, rotation);
    const polyad_tensor inverse = pd_scope_copy(&scope, rotation->type, rotation);
    PD_TRY(scope.status);
    return pd_left_inverse("the start", rotation, &inverse);
}

// Joins both stages in the channels' own units.
static polyad_status compose(const pd_whitening *whitening, const pd_separation *separation,
                             polyad_beamformer beamformer, const polyad_tensor *unmixing,
                             const polyad_tensor *mixing) {
    const double *scale = whitening->spectrum.stats.scale;
    const polyad_tensor *rotation = &separation->w;
    if (pd_ica_method_of(separation->report->method)->is_oblique) {
        PD_AUTO(polyad_tensor) inverse = {0};
        PD_TRY(pd_tensor_new(rotation->type, 2, rotation->extent, &inverse));
        PD_TRY(pd_left_inverse("the unmixing matrix", rotation, &inverse));
        PD_TRY(pd_matmul(&whitening->signal.backward, &inverse, mixing));
    } else {
        PD_TRY(pd_matmul_adjoint(&whitening->signal.backward, rotation, mixing));
    }
    PD_TRY(beamformer == POLYAD_MVDR ? pd_mvdr(&whitening->full.forward, mixing, unmixing)
                                     : pd_matmul(rotation, &whitening->signal.forward, unmixing));
    for (int64_t c = 0; c < mixing->extent[0]; c++) {
        for (int64_t j = 0; j < mixing->extent[1]; j++) {
            pd_set_entry(unmixing, j, c, pd_entry(unmixing, j, c) * scale[c]);
            pd_set_entry(mixing, c, j, pd_entry(mixing, c, j) / scale[c]);
        }
    }
    return POLYAD_OK;
}

static polyad_status build_model(const pd_whitening *whitening, const pd_separation *separation,
                                 polyad_beamformer beamformer, polyad_ica *model) {
    const polyad_type type = separation->w.type;
    const int64_t components = separation->w.extent[0];
    const int64_t channels = whitening->signal.forward.extent[1];
    polyad_ica_report *report = &model->report;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor unmixing = pd_scope_matrix(&scope, type, components, channels);
    const polyad_tensor mixing = pd_scope_matrix(&scope, type, channels, components);
    double *norms = pd_scope_array(&scope, components, sizeof *norms);
    int64_t *order = pd_scope_array(&scope, components, sizeof *order);
    pd_scalar *phases = pd_scope_array(&scope, 2 * components, sizeof *phases);
    PD_TRY(scope.status);
    const polyad_tensor mean = pd_vector_view(type, whitening->spectrum.stats.mean, channels);
    PD_TRY(polyad_copy(&mean, &model->mean));
    PD_TRY(pd_tensor_new(type, 2, unmixing.extent, &model->unmixing));
    PD_TRY(pd_tensor_new(type, 2, mixing.extent, &model->mixing));
    PD_TRY(pd_tensor_new(POLYAD_F64, 1, &components, &report->cumulants));
    PD_TRY(pd_tensor_new(POLYAD_F64, 1, &components, &report->variance_share));
    if (pd_ica_method_of(report->method)->is_oblique)
        PD_TRY(pd_tensor_new(POLYAD_F64, 1, &components, &report->score_scales));
    PD_TRY(compose(whitening, separation, beamformer, &unmixing, &mixing));

    for (int64_t j = 0; j < components; j++) {
        const polyad_tensor vector = pd_select(&mixing, 1, j);
        norms[j] = pd_norm(&vector);
    }
    pd_order_falling(components, norms, order);
    const double total = pd_norm(&report->deviation);
    for (int64_t j = 0; j < components; j++) {
        const polyad_tensor vector = pd_select(&mixing, 1, order[j]);
        const pd_scalar phase = phases[j] = pd_canonical_phase(&vector);
        phases[components + j] = conj(phase);
        ((double *)report->cumulants.data)[j] =
            separation->cumulants[order[j]] * (report->cumulant_order % 2 ? creal(phase) : 1);
        ((double *)report->variance_share.data)[j] = pow(norms[order[j]] / total, 2);
        if (report->score_scales.data)
            ((double *)report->score_scales.data)[j] = separation->score_scales[order[j]];
    }
    const polyad_tensor filters[] = {pd_transposed(&unmixing), pd_transposed(&model->unmixing)};
    pd_arrange_columns(&mixing, order, phases, &model->mixing);
    pd_arrange_columns(&filters[0], order, phases + components, &filters[1]);
    return POLYAD_OK;
}

static polyad_status fit(const polyad_source *source, polyad_ica_options settings,
                         bool *is_unfinished, polyad_ica *model) {
    PD_AUTO(pd_scope) scope = {0};
    pd_whitening whitening;
    PD_TRY(pd_whiten(&scope, source, &settings, &whitening));

    const polyad_type type = whitening.signal.forward.type;
    const int64_t components = whitening.signal.forward.extent[0];
    PD_AUTO(polyad_ica) fitted = {.report = {.cumulant_order = settings.cumulant_order,
                                             .score = settings.score,
                                             .numbering = settings.numbering}};
    PD_TRY(pd_choose_method(&settings, type, components,
                            pd_whitened_view(source, &whitening).expected_samples,
                            &fitted.report.method));
    const pd_ica_method *method = pd_ica_method_of(fitted.report.method);
    pd_separation separation = {.w = pd_scope_matrix(&scope, type, components, components),
                                .cumulants = pd_scope_array(&scope, components, sizeof(double)),
                                .score_scales = pd_scope_array(&scope, components, sizeof(double)),
                                .report = &fitted.report};
    const polyad_tensor start =
        settings.start
            ? pd_scope_matrix(&scope, type, start_rows(method, &settings, components), components)
            : (polyad_tensor){0};
    const pd_ica_problem problem = {.options = &settings,
                                    .method = &method->info,
                                    .whitening = pd_viewed_whitening(&whitening),
                                    .whitened = pd_whitened_view(source, &whitening),
                                    .start = settings.start ? &start : NULL,
                                    .is_unfinished = is_unfinished};
    PD_TRY(scope.status);
    if (settings.start)
        PD_TRY(rotation_for(&whitening, settings.start, method, &start));
    PD_TRY(method->identify ? method->identify(&scope, &problem, &separation)
                            : method->separate(&problem, &separation));

    PD_TRY(pd_report_whitening(&whitening, &settings, &fitted.report));
    PD_TRY(pd_note_convergence(&fitted.report.notes, &fitted.report.convergence));
    PD_TRY(build_model(&whitening, &separation,
                       method->identify ? POLYAD_MVDR : settings.beamformer, &fitted));
    if (method->equation && !pd_corrects_noise(&settings) &&
        fitted.report.convergence.stop == POLYAD_CONVERGED)
        PD_TRY(pd_note_gaussian_components(source, method->equation, &fitted));
    PD_TRY(pd_model_label(&settings, &fitted));
    PD_TRY(pd_model_measure(source, &whitening.spectrum, &fitted));
    PD_TRY(pd_keep_options(&settings, pd_channels(source), &fitted.report.options));
    PD_HAND_OVER(fitted, model);
    return POLYAD_OK;
}

polyad_status polyad_ica_fit_source(const polyad_source *source, const polyad_ica_options *options,
                                    polyad_ica *model) {
    polyad_ica_options settings = options ? *options : (polyad_ica_options){0};
    settings.cumulant_order = settings.cumulant_order ? settings.cumulant_order : 4;
    PD_REQUIRE_POINTER(model);
    PD_TRY(check_request(source, &settings));
    return pd_ica_method_of(settings.method)->screens_samples
               ? pd_fit_screened(fit, source, settings, model)
               : fit(source, settings, NULL, model);
}

polyad_status polyad_ica_fit(const polyad_tensor *samples, const polyad_ica_options *options,
                             polyad_ica *model) {
    PD_REQUIRE_POINTER(samples);
    const polyad_source source = polyad_source_of(samples);
    return polyad_ica_fit_source(&source, options, model);
}
