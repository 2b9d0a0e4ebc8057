// Assesses a fit: one pass takes sums over stretches of samples, and each pair is judged by them.
#include "decomp/notes.h"
#include "ica/measures/measures.h"
#include "ica/methods/method.h"
#include "ica/models/parts.h"
#include "ica/trust/assessment.h"
#include "ica/trust/groups.h"
#include "tensor/linalg/matrix.h"

#include <stdlib.h>

enum {
    FEWEST_STRETCHES = 16
};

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

static polyad_status take_sums(pd_scope *scope, const polyad_ica *model,
                               const polyad_source *source, const pd_estimating_equation *equation,
                               pd_assessment *job) {
    const polyad_ica_report *report = &model->report;
    const int64_t n = model->unmixing.extent[0];

    polyad_tensor filters;
    pd_stretch *stretches = NULL;
    job->count = pd_min(pd_max((int64_t)sqrt((double)report->samples) / 2, FEWEST_STRETCHES),
                        PD_MOST_STRETCHES);
    job->marginals = pd_scope_array(scope, n, sizeof *job->marginals);
    PD_TRY(cancelling_filters(scope, model, &filters));
    if (report->score_scales.data)
        pd_scale_mode(&filters, 0, report->score_scales.data, &filters);
    PD_TRY(pd_score_stretches(scope,
                              &(pd_sample_view){.source = source,
                                                .centre = model->mean.data,
                                                .scale = NULL,
                                                .projection = &filters,
                                                .is_single = false,
                                                .expected_samples = report->samples},
                              equation->uses_score ? 0 : report->cumulant_order,
                              pd_kernel_score(report->score), job->count, &stretches));
    job->stretches = stretches;
    for (int64_t p = 0; p < n; p++) {
        if (!isfinite(cabs(PD_ESTIMATE(job, powers, p, p).mean)))
            return PD_FAIL(POLYAD_ERROR_DATA, "the samples are not finite");
        equation->describe(job, p);
    }
    return POLYAD_OK;
}

// A pair is trusted only in both directions.
static void judge_pair(const pd_estimating_equation *equation, const pd_assessment *job, int64_t p,
                       int64_t q, const polyad_ica_trust *trust) {
    const int64_t n = trust->interference.extent[0];
    double *forward = pd_at(&trust->interference, p, q);
    double *backward = pd_at(&trust->interference, q, p);
    polyad_pair_verdict verdict =
        equation ? equation->judge(job, p, q, forward) : POLYAD_PAIR_UNASSESSED;
    if (verdict == POLYAD_PAIR_TRUSTED)
        verdict = equation->judge(job, q, p, backward);
    trust->verdicts[p * n + q] = trust->verdicts[q * n + p] = verdict;
    if (verdict != POLYAD_PAIR_TRUSTED)
        *forward = *backward = NAN;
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
    const int64_t n = model->unmixing.extent[0];
    pd_assessment job = {.report = report};
    if (method->equation)
        PD_TRY(take_sums(&scope, model, source, method->equation, &job));
    PD_AUTO(polyad_ica_trust) found = {.verdicts = calloc((size_t)(n * n), sizeof *found.verdicts)};
    if (!found.verdicts)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "cannot allocate the verdicts");
    PD_TRY(polyad_tensor_new(POLYAD_F64, 2, (int64_t[]){n, n}, &found.interference));
    for (int64_t p = 0; p < n; p++)
        for (int64_t q = p + 1; q < n; q++)
            judge_pair(method->equation, &job, p, q, &found);
    PD_TRY(method->equation ? pd_note_inseparable_groups(report, &found)
                            : pd_note(&found.notes, POLYAD_NOTE_UNASSESSED, "%s", method->caveat));
    PD_HAND_OVER(found, trust);
    return POLYAD_OK;
}

const char *polyad_pair_verdict_name(polyad_pair_verdict verdict) {
    static const char *const NAMES[] = {"trusted",   "gaussian", "equal cumulants", "too mixed",
                                        "dependent", "unsteady", "unassessed"};
    return (unsigned)verdict <= POLYAD_PAIR_UNASSESSED ? NAMES[verdict] : "unknown";
}

void polyad_ica_trust_free(polyad_ica_trust *trust) {
    if (trust) {
        polyad_tensor_free(&trust->interference);
        free(trust->verdicts);
        trust->verdicts = NULL;
        pd_notes_free(&trust->notes);
    }
}
