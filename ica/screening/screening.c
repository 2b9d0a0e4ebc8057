#include "ica/screening/screening.h"

#include "decomp/notes.h"
#include "tensor/samples/excursions.h"
#include "tensor/samples/levels.h"
#include "tensor/samples/repeats.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SHORTEST_PADDING = 8,
    FEWEST_LEFT = 100,
    MOST_NAMED = 4
};

static const double MOST_REPEATS = 0.001;  // of the samples between paddings
static const double LEAST_KURTOSIS = 4.5;  // of most components, or no burst matters
static const double FAR = 5;               // in median distances
static const double LEAST_DISTANCE = 0.06; // in deviations; a sparse source's median one is 0
static const double GROSS = 5;             // a burst's power over that of the peaks outside

// Padding is a constant run at an end of samples that are otherwise hardly ever constant. Mixtures
// of sparse or binary sources often are.
polyad_status pd_find_padding(pd_scope *scope, const polyad_source *source, pd_span_list *found) {
    *found = (pd_span_list){0};
    if (!pd_may_end_constant(source))
        return POLYAD_OK;
    pd_repeats seen;
    PD_TRY(pd_count_repeats(source, &seen));
    const double between = seen.samples - seen.head - seen.tail;
    if (between < FEWEST_LEFT ||
        seen.repeats - (seen.head - 1) - (seen.tail - 1) > MOST_REPEATS * between)
        return POLYAD_OK;
    found->spans = pd_scope_array(scope, 2, sizeof *found->spans);
    PD_TRY(scope->status);
    if (seen.head >= SHORTEST_PADDING)
        found->spans[found->count++] = (polyad_span){.first = 0, .count = (int64_t)seen.head};
    if (seen.tail >= SHORTEST_PADDING)
        found->spans[found->count++] = (polyad_span){.first = (int64_t)(seen.samples - seen.tail),
                                                     .count = (int64_t)seen.tail};
    return found->count ? pd_place_spans(source, found->spans, found->count) : POLYAD_OK;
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
        PD_TRY(pd_note(&report->notes, POLYAD_NOTE_PADDING,
                       "Samples %s are constant, and were left out of the fit as padding.",
                       describe_spans(padding, first).text));
    if (bursts.count == 0)
        return POLYAD_OK;
    return pd_note(
        &report->notes, POLYAD_NOTE_BURSTS,
        "Samples %s hold bursts in most components at once, and were left out of the fit.",
        describe_spans(bursts, first).text);
}
