// Assesses a fit: each component by fits of two halves, and each pair by the method's equation.
#include "decomp/notes.h"
#include "ica/measures/measures.h"
#include "ica/methods/method.h"
#include "ica/models/parts.h"
#include "ica/trust/clipping.h"
#include "ica/trust/false_optimum.h"
#include "ica/trust/figures.h"
#include "ica/trust/groups.h"
#include "ica/trust/sound_samples.h"
#include "ica/trust/stability.h"
#include "tensor/linalg/matrix.h"

#include <math.h>
#include <stdlib.h>

// The filters that cancel the other sources, whichever beamformer the model has.
static polyad_status cancelling_filters(pd_scope *scope, const polyad_ica *model,
                                        polyad_tensor *filters) {
    const int64_t n = model->unmixing.extent[0];
    const polyad_tensor leakage = pd_scope_matrix(scope, model->unmixing.type, n, n);
    const polyad_tensor inverse = pd_scope_matrix(scope, model->unmixing.type, n, n);
    *filters = pd_scope_matrix(scope, model->unmixing.type, n, model->unmixing.extent[1]);
    PD_TRY(scope->status);
    PD_TRY(pd_matmul(&model->unmixing, &model->mixing, &leakage));
    PD_TRY(pd_left_inverse("unmixing times mixing", &leakage, &inverse));
    return pd_matmul(&inverse, &model->unmixing, filters);
}

// Names only those that lose a figure by it, and clears the others.
static polyad_status note_drowned(const polyad_ica_report *report, bool *is_drowned,
                                  polyad_ica_trust *trust) {
    const int64_t n = trust->stability.extent[0];
    for (int64_t p = 0; p < n; p++) {
        bool has_verdict = false;
        for (int64_t q = 0; q < n; q++)
            has_verdict |= trust->verdicts[p * n + q] == POLYAD_PAIR_DROWNED;
        is_drowned[p] &= has_verdict;
    }
    return pd_note_components(report, POLYAD_NOTE_DROWNED, is_drowned,
                              "may be mostly sensor noise. A source that is drowned in it would "
                              "leak unseen into the other components",
                              trust);
}

static polyad_status judge_pairs(const polyad_ica *model, const polyad_source *source,
                                 const pd_estimating_equation *equation, polyad_ica_trust *trust) {
    const int64_t n = model->unmixing.extent[0];
    const double *stability = trust->stability.data;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor covariance = pd_scope_matrix(&scope, POLYAD_F64, n, n);
    bool *is_mixed = pd_scope_zeros(&scope, n, sizeof *is_mixed);
    bool *is_drowned = pd_scope_zeros(&scope, n, sizeof *is_drowned);
    polyad_tensor filters;
    PD_TRY(cancelling_filters(&scope, model, &filters));
    PD_TRY(pd_take_figures(model, source, equation, &filters, &covariance, is_drowned, trust));
    bool is_clipped = false;
    PD_TRY(pd_find_clipping(model, source, &is_clipped, &trust->notes));
    if (!pd_is_complex(filters.type))
        PD_TRY(
            pd_find_mixed_components(&(pd_sample_view){.source = source,
                                                       .centre = model->mean.data,
                                                       .projection = &filters,
                                                       .is_single = true,
                                                       .expected_samples = model->report.samples},
                                     &covariance, is_mixed));
    for (int64_t p = 0; p < n; p++) {
        for (int64_t q = 0; q < n; q++) {
            polyad_pair_verdict *verdict = &trust->verdicts[p * n + q];
            if (p == q || *verdict != POLYAD_PAIR_TRUSTED)
                continue;
            if (is_mixed[p] || is_mixed[q])
                *verdict = POLYAD_PAIR_FALSE_OPTIMUM;
            else if (fmin(stability[p], stability[q]) < PD_LEAST_STABILITY)
                *verdict = POLYAD_PAIR_UNSTABLE;
            else if (is_clipped)
                *verdict = POLYAD_PAIR_CLIPPED;
            else if (is_drowned[p] || is_drowned[q])
                *verdict = POLYAD_PAIR_DROWNED;
        }
    }
    PD_TRY(note_drowned(&model->report, is_drowned, trust));
    PD_TRY(pd_note_inseparable_groups(&model->report, trust));
    return pd_note_components(
        &model->report, POLYAD_NOTE_FALSE_OPTIMUM, is_mixed,
        "are still mixed: turning them would make them more independent. Another method may "
        "separate them, unless their sources are dependent",
        trust);
}

static polyad_status note_unstable(const polyad_ica_report *report, polyad_ica_trust *trust) {
    const int64_t n = trust->stability.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    bool *is_unstable = pd_scope_array(&scope, n, sizeof *is_unstable);
    PD_TRY(scope.status);
    for (int64_t p = 0; p < n; p++)
        is_unstable[p] = ((const double *)trust->stability.data)[p] < PD_LEAST_STABILITY;
    return pd_note_components(report, POLYAD_NOTE_UNSTABLE, is_unstable,
                              "did not come back in fits of two halves of the samples", trust);
}

polyad_status polyad_ica_assess(const polyad_ica *model, const polyad_source *source,
                                polyad_ica_trust *trust) {
    PD_REQUIRE_POINTER(trust);
    PD_TRY(pd_check_model(model));
    PD_TRY(pd_check_source(source));
    const polyad_ica_report *report = &model->report;
    const pd_ica_method *method = pd_ica_method_of(report->method);
    PD_REQUIRE(report->samples > 1 && method && !method->choose,
               "a loaded model does not say how it was fitted");
    PD_TRY(pd_check_like("the report's cumulants", &report->cumulants, POLYAD_F64, 1,
                         model->unmixing.extent));
    if (report->score_scales.data)
        PD_TRY(pd_check_like("the report's score scales", &report->score_scales, POLYAD_F64, 1,
                             model->unmixing.extent));
    PD_TRY(pd_check_spans("the report", report->left_out, report->left_out_count));
    PD_AUTO(pd_scope) scope = {0};
    polyad_source rest;
    PD_TRY(pd_source_without(
        &scope, source, (pd_span_list){.spans = report->left_out, .count = report->left_out_count},
        &rest));
    source = &rest;
    PD_REQUIRE(pd_channels(source) == model->mean.extent[0] &&
                   pd_double_type(source->samples.type) == model->mean.type &&
                   (source->read || source->workers.sum ||
                    pd_kept_count(source, 0, source->samples.extent[0]) == report->samples),
               "these are not the samples that the model was fitted to");
    polyad_ica view = *model;
    PD_TRY(pd_keep_sound_samples(&scope, &rest, &view));
    model = &view;
    const int64_t n = model->unmixing.extent[0];
    PD_AUTO(polyad_ica_trust) found = {.verdicts = calloc((size_t)(n * n), sizeof *found.verdicts)};
    if (!found.verdicts)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "cannot allocate the verdicts");
    PD_TRY(polyad_tensor_new(POLYAD_F64, 2, (int64_t[]){n, n}, &found.interference));
    PD_TRY(polyad_tensor_new(POLYAD_F64, 1, &n, &found.stability));
    PD_TRY(pd_take_stability(model, source, found.stability.data));
    PD_TRY(method->equation ? judge_pairs(model, source, method->equation, &found)
                            : pd_note(&found.notes, POLYAD_NOTE_UNASSESSED, "%s", method->caveat));
    PD_TRY(note_unstable(report, &found));
    for (int64_t i = 0; i < n * n; i++) {
        if (!method->equation && i / n != i % n)
            found.verdicts[i] = POLYAD_PAIR_UNASSESSED;
        if (found.verdicts[i] != POLYAD_PAIR_TRUSTED)
            ((double *)found.interference.data)[i] = NAN;
    }
    PD_HAND_OVER(found, trust);
    return POLYAD_OK;
}

const char *polyad_pair_verdict_name(polyad_pair_verdict verdict) {
    static const char *const NAMES[] = {"trusted",       "gaussian", "equal cumulants", "too mixed",
                                        "dependent",     "unsteady", "unassessed",      "unstable",
                                        "false optimum", "clipped",  "drowned"};
    return (unsigned)verdict <= POLYAD_PAIR_DROWNED ? NAMES[verdict] : "unknown";
}

void polyad_ica_trust_free(polyad_ica_trust *trust) {
    if (trust) {
        polyad_tensor_free(&trust->interference);
        polyad_tensor_free(&trust->stability);
        free(trust->verdicts);
        trust->verdicts = NULL;
        pd_notes_free(&trust->notes);
    }
}
