#include "tensor/samples/kept.h"

#include <stdlib.h>
#include <string.h>

static const int64_t NO_END = (int64_t)1 << 62;

static int64_t end_of(polyad_span span) {
    return span.first + span.count;
}

// As pd_kept_run, by the spans alone.
static polyad_span between_spans(const polyad_source *source, int64_t first, int64_t end) {
    const polyad_span *spans = source->left_out;
    const int64_t offset = source->workers.first;
    int64_t next = 0;
    for (int64_t high = source->left_out_count; next < high;) {
        const int64_t middle = next + (high - next) / 2;
        if (end_of(spans[middle]) - offset <= first)
            next = middle + 1;
        else
            high = middle;
    }
    for (; next < source->left_out_count &&
           (spans[next].first - offset <= first || spans[next].count == 0);
         next++)
        first = spans[next].count ? end_of(spans[next]) - offset : first;
    first = pd_min(first, end);
    if (next < source->left_out_count)
        end = pd_min(end, spans[next].first - offset);
    return (polyad_span){.first = first, .count = end - first};
}

// The first sample whose mark is `keeps`, or `end`. A reading refuses samples past the mask.
static int64_t find_mark(const polyad_source *source, int64_t first, int64_t end, bool keeps) {
    const int64_t marked = pd_min(end, source->mask_length);
    const bool *found = first < marked
                            ? memchr(source->sample_mask + first, keeps, (size_t)(marked - first))
                            : NULL;
    return found ? found - source->sample_mask : keeps ? pd_max(first, marked) : end;
}

polyad_span pd_kept_run(const polyad_source *source, int64_t first, int64_t end) {
    for (;;) {
        const polyad_span run = between_spans(source, first, end);
        if (!source->sample_mask || run.count == 0)
            return run;
        first = find_mark(source, run.first, end_of(run), true);
        if (first < end_of(run))
            return (polyad_span){.first = first,
                                 .count = find_mark(source, first, end_of(run), false) - first};
    }
}

int64_t pd_kept_count(const polyad_source *source, int64_t first, int64_t end) {
    int64_t count = 0;
    while (first < end) {
        const polyad_span run = pd_kept_run(source, first, end);
        count += run.count;
        first = end_of(run);
    }
    return count;
}

int64_t pd_skip_kept(const polyad_source *source, int64_t first, int64_t skipped) {
    // Looking no farther than needed keeps a walk along a long mask linear.
    for (int64_t wanted = skipped + 1; wanted > 0 && first < NO_END;) {
        const int64_t start = between_spans(source, first, NO_END).first;
        const polyad_span run = pd_kept_run(source, start, start + wanted);
        wanted -= run.count;
        first = end_of(run);
    }
    return first - 1;
}

polyad_status pd_kept_part(const polyad_source *source, polyad_span *part) {
    const polyad_workers *workers = &source->workers;
    *part = (polyad_span){.first = 0, .count = NO_END};
    if (!workers->sum)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    void *firsts = NULL;
    void *counts = NULL;
    PD_TRY(pd_gather_across(&scope, source, &(double){(double)workers->first}, sizeof(double),
                            &firsts));
    if (workers->rank + 1 < workers->count)
        part->count = pd_kept_count(
            source, 0, (int64_t)((double *)firsts)[workers->rank + 1] - workers->first);
    PD_TRY(
        pd_gather_across(&scope, source, &(double){(double)part->count}, sizeof(double), &counts));
    for (int rank = 0; rank < workers->rank; rank++)
        part->first += (int64_t)((double *)counts)[rank];
    return POLYAD_OK;
}

polyad_status pd_place_spans(const polyad_source *source, polyad_span *spans, int64_t count) {
    polyad_span part;
    PD_TRY(pd_kept_part(source, &part));
    PD_AUTO(pd_scope) scope = {0};
    double *places = pd_scope_zeros(&scope, 2 * count, sizeof *places); // the first and the last
    PD_TRY(scope.status);
    for (int64_t i = 0, passed = 0, place = 0; i < 2 * count; i++) {
        const int64_t kept = (i % 2 ? end_of(spans[i / 2]) - 1 : spans[i / 2].first) - part.first;
        if (kept < 0 || kept >= part.count)
            continue;
        place = pd_skip_kept(source, place, kept - passed);
        passed = kept;
        places[i] = (double)(source->workers.first + place);
    }
    PD_TRY(pd_sum_across(source, places, 2 * count));
    for (int64_t i = 0; i < count; i++)
        spans[i] = (polyad_span){.first = (int64_t)places[2 * i],
                                 .count = (int64_t)(places[2 * i + 1] - places[2 * i]) + 1};
    return POLYAD_OK;
}

static int by_first(const void *a, const void *b) {
    const int64_t firsts[] = {((const polyad_span *)a)->first, ((const polyad_span *)b)->first};
    return (firsts[0] > firsts[1]) - (firsts[0] < firsts[1]);
}

int64_t pd_merge_spans(polyad_span *spans, int64_t count) {
    if (count > 1)
        qsort(spans, (size_t)count, sizeof *spans, by_first);
    int64_t merged = 0;
    for (int64_t i = 0; i < count; i++) {
        if (merged > 0 && spans[i].first <= end_of(spans[merged - 1]))
            spans[merged - 1].count =
                pd_max(end_of(spans[merged - 1]), end_of(spans[i])) - spans[merged - 1].first;
        else if (spans[i].count > 0)
            spans[merged++] = spans[i];
    }
    return merged;
}

polyad_status pd_add_spans(pd_scope *scope, pd_span_list more, pd_span_list *list) {
    if (more.count == 0)
        return POLYAD_OK;
    const int64_t count = list->count + more.count;
    polyad_span *all = pd_scope_array(scope, count, sizeof *all);
    PD_TRY(scope->status);
    for (int64_t i = 0; i < count; i++)
        all[i] = i < list->count ? list->spans[i] : more.spans[i - list->count];
    *list = (pd_span_list){.spans = all, .count = pd_merge_spans(all, count)};
    return POLYAD_OK;
}

polyad_status pd_source_without(pd_scope *scope, const polyad_source *source, pd_span_list more,
                                polyad_source *rest) {
    pd_span_list list = {.spans = (polyad_span *)source->left_out, .count = source->left_out_count};
    PD_TRY(pd_add_spans(scope, more, &list));
    *rest = *source;
    rest->left_out = list.spans;
    rest->left_out_count = list.count;
    return POLYAD_OK;
}
