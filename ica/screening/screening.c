#include "ica/screening/screening.h"

#include "decomp/notes.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/excursions.h"
#include "tensor/samples/levels.h"
#include "tensor/samples/outliers.h"
#include "tensor/samples/probes.h"
#include "tensor/samples/repeats.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SHORTEST_PADDING = 8,
    FEWEST_LEFT = 100,
    MOST_GLITCHES = 8, // and one in a thousand samples
    MOST_NAMED = 4
};

static const double MOST_REPEATS = 0.001;  // of the samples between paddings
static const double LEAST_KURTOSIS = 4.5;  // of most components, or no burst matters
static const double FAR = 5;               // in median distances
static const double LEAST_DISTANCE = 0.06; // in deviations; a sparse source's median one is 0
static const double ONE_COMPONENT = 0.95;  // of a sample's squared norm
static const double AT_REST = 0.02;        // in deviations
static const double GROSS = 5;             // a burst's power over that of the peaks outside

// Padding and dropouts are constant runs in samples that are otherwise hardly ever constant.
// Mixtures of sparse or binary sources often are.
polyad_status pd_find_padding(pd_scope *scope, const polyad_source *source, pd_padding *found) {
    *found = (pd_padding){.dropout = -1};
    if (!pd_may_hold_constant_run(source, SHORTEST_PADDING))
        return POLYAD_OK;
    pd_repeats seen;
    PD_TRY(pd_find_repeats(scope, source, SHORTEST_PADDING, &seen));
    int64_t between = seen.samples;
    for (int64_t i = 0; i < seen.runs.count; i++)
        between -= seen.runs.spans[i].count;
    if (seen.runs.count == 0 || between < FEWEST_LEFT ||
        (double)seen.other_repeats > MOST_REPEATS * (double)between)
        return POLYAD_OK;
    const pd_span_list runs = seen.runs;
    const polyad_span *inner = runs.spans + (runs.spans->first == 0);
    const bool has_inner =
        inner < runs.spans + runs.count && inner->first + inner->count < seen.samples;
    PD_TRY(pd_place_spans(source, runs.spans, runs.count));
    *found =
        (pd_padding){.spans = runs, .others = between, .dropout = has_inner ? inner->first : -1};
    return POLYAD_OK;
}

// Sources that are switched on and off often rest at that same level while others are on.
polyad_status pd_is_silence(const polyad_source *source, const pd_padding *padding,
                            const polyad_ica *model, bool *is_silence) {
    const int64_t dropout = padding->dropout;
    *is_silence = false;
    if (dropout < 0)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    polyad_span others[] = {{.first = 0, .count = dropout},
                            {.first = dropout + 1, .count = INT64_MAX / 2}};
    polyad_source alone;
    polyad_source rest;
    PD_TRY(pd_source_without(&scope, source, padding->spans, &rest));
    PD_TRY(pd_source_without(&scope, source, (pd_span_list){.spans = others, .count = 2}, &alone));
    pd_sample_view view = {.source = &alone,
                           .centre = model->mean.data,
                           .projection = &model->unmixing,
                           .expected_samples = 1};
    polyad_tensor level;
    polyad_tensor probes;
    PD_TRY(pd_take_probes(&scope, &view, 1, 1, &level));
    view.source = &rest;
    view.expected_samples = padding->others;
    PD_TRY(pd_take_probes(&scope, &view, PD_MOST_PROBE_RUNS, 1, &probes));
    int64_t resting = 0;
    for (int64_t c = 0; c < probes.extent[0]; c++) {
        int64_t near = 0;
        for (int64_t i = 0; i < probes.extent[1]; i++)
            near += fabs(*pd_at(&probes, c, i) - *pd_at(&level, c, 0)) < AT_REST;
        resting += 10 * near > probes.extent[1];
    }
    *is_silence = 2 * resting >= probes.extent[0];
    return POLYAD_OK;
}

bool pd_may_hold_bursts(int64_t components, const double *kurtoses) {
    int64_t heavy = 0;
    for (int64_t j = 0; j < components; j++)
        heavy += kurtoses[j] > LEAST_KURTOSIS;
    return components > 1 && 2 * heavy > components;
}

// Sparse sources that happen to be on together are no larger there than each is alone. The power of
// a component's peaks is its sum of y^4 over that of y^2.
static polyad_status confirm(const pd_sample_view *components, const double *centres,
                             pd_span_list *found) {
    const int64_t width = pd_view_width(components);
    PD_AUTO(pd_scope) scope = {0};
    double *all = pd_scope_array(&scope, 2 * width, sizeof *all);
    double *outside = pd_scope_array(&scope, 2 * width, sizeof *outside);
    polyad_source rest;
    PD_TRY(scope.status);
    PD_TRY(pd_source_without(&scope, components->source, *found, &rest));
    pd_sample_view others = *components;
    others.source = &rest;
    others.expected_samples = 0;
    PD_TRY(pd_sum_even_powers(components, centres, all));
    PD_TRY(pd_sum_even_powers(&others, centres, outside));
    int64_t gross = 0;
    for (int64_t c = 0; c < width; c++)
        gross += (all[width + c] - outside[width + c]) * outside[c] >
                 GROSS * outside[width + c] * (all[c] - outside[c]);
    found->count = 2 * gross > width ? found->count : 0;
    return POLYAD_OK;
}

// A burst is large in most components at once, which no blink or sparse source is.
polyad_status pd_find_bursts(pd_scope *scope, const polyad_source *source, const polyad_ica *model,
                             pd_span_list *found) {
    *found = (pd_span_list){0};
    const polyad_tensor *kurtoses = &model->report.cumulants;
    if (model->report.samples < FEWEST_LEFT ||
        !pd_may_hold_bursts(kurtoses->extent[0], kurtoses->data))
        return POLYAD_OK;
    const pd_sample_view components = {.source = source,
                                       .centre = model->mean.data,
                                       .projection = &model->unmixing,
                                       .expected_samples = model->report.samples};
    const int64_t width = pd_view_width(&components);
    double *centres = pd_scope_array(scope, width, sizeof *centres);
    double *limits = pd_scope_array(scope, width, sizeof *limits);
    PD_TRY(scope->status);
    PD_TRY(pd_take_medians(&components, centres, limits));
    for (int64_t c = 0; c < width; c++)
        limits[c] = FAR * fmax(limits[c], LEAST_DISTANCE);
    PD_TRY(pd_find_excursions(scope, &components, centres, limits, found));
    int64_t left = model->report.samples;
    for (int64_t i = 0; i < found->count; i++)
        left -= found->spans[i].count;
    if (2 * left < model->report.samples || left <= 2 * width)
        found->count = 0;
    if (found->count == 0)
        return POLYAD_OK;
    PD_TRY(pd_place_spans(source, found->spans, found->count));
    return confirm(&components, centres, found);
}

static polyad_status outliers_under(pd_scope *scope, const polyad_source *source, int64_t samples,
                                    const polyad_ica *model, pd_outliers *found) {
    const pd_sample_view components = {
        .source = source, .centre = model->mean.data, .projection = &model->unmixing};
    return pd_find_outliers(scope, &components, MOST_GLITCHES + samples / 1000, found);
}

// A glitch of 15 deviations can win a component for itself, and leave all sources mixed.
polyad_status pd_find_glitches(pd_scope *scope, const polyad_source *source,
                               const polyad_ica *model, pd_span_list *found) {
    *found = (pd_span_list){0};
    const polyad_tensor *kurtoses = &model->report.cumulants;
    bool has_heavy_tails = false;
    for (int64_t j = 0; j < kurtoses->extent[0]; j++)
        has_heavy_tails |= ((const double *)kurtoses->data)[j] > LEAST_KURTOSIS;
    if (model->report.samples < FEWEST_LEFT || kurtoses->extent[0] < 2 || !has_heavy_tails)
        return POLYAD_OK;
    pd_outliers outliers;
    PD_TRY(outliers_under(scope, source, model->report.samples, model, &outliers));
    *found = outliers.spans;
    return found->count ? pd_place_spans(source, found->spans, found->count) : POLYAD_OK;
}

// The rare peaks of a source lie in its own component, even of a model that has not seen them.
polyad_status pd_confirm_glitches(const polyad_source *source, const polyad_ica *with,
                                  const polyad_ica *without, bool *are_glitches) {
    PD_AUTO(pd_scope) scope = {0};
    pd_outliers outliers = {0};
    if (without->unmixing.extent[0] == with->unmixing.extent[0])
        PD_TRY(outliers_under(&scope, source, with->report.samples, without, &outliers));
    *are_glitches = outliers.spans.count > 0 && outliers.concentration < ONE_COMPONENT;
    return POLYAD_OK;
}

// Such as "10 to 59, 200 to 249 and 3 more stretches".
static pd_list_text describe_spans(pd_span_list list, int64_t first) {
    char texts[MOST_NAMED + 1][64];
    const char *names[MOST_NAMED + 1];
    int64_t order[MOST_NAMED + 1];
    const int64_t count = pd_min(list.count, MOST_NAMED + 1);
    for (int64_t i = 0; i < count; i++) {
        const int64_t start = first + list.spans[i].first;
        if (i == MOST_NAMED && list.count > count)
            snprintf(texts[i], sizeof texts[i], "%" PRId64 " more stretches", list.count - i);
        else if (list.spans[i].count == 1)
            snprintf(texts[i], sizeof texts[i], "%" PRId64, start);
        else
            snprintf(texts[i], sizeof texts[i], "%" PRId64 " to %" PRId64, start,
                     start + list.spans[i].count - 1);
        names[i] = texts[i];
        order[i] = i;
    }
    return pd_describe_list(count, order, names, 0);
}

polyad_status pd_report_left_out(pd_span_list padding, pd_span_list bursts,
                                 polyad_ica_report *report) {
    const int64_t count = padding.count + bursts.count;
    const int64_t first = report->numbering.first_sample;
    if (count == 0)
        return POLYAD_OK;
    report->left_out = malloc((size_t)count * sizeof *report->left_out);
    if (!report->left_out)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "cannot allocate the spans that were left out");
    for (int64_t i = 0; i < count; i++)
        report->left_out[i] =
            i < padding.count ? padding.spans[i] : bursts.spans[i - padding.count];
    report->left_out_count = pd_merge_spans(report->left_out, count);
    if (padding.count)
        PD_TRY(
            pd_note(&report->notes, POLYAD_NOTE_PADDING,
                    "Samples %s are constant, and were left out of the fit as padding or dropouts.",
                    describe_spans(padding, first).text));
    if (bursts.count == 0)
        return POLYAD_OK;
    const bool is_one = bursts.count == 1 && bursts.spans[0].count == 1;
    return pd_note(
        &report->notes, POLYAD_NOTE_BURSTS,
        is_one
            ? "Sample %s is a burst in several components at once, and was left out of the fit."
            : "Samples %s hold bursts in several components at once, and were left out of the fit.",
        describe_spans(bursts, first).text);
}
