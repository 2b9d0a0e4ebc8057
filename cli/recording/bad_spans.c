#include "cli/recording/marks.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

static int by_first(const void *a, const void *b) {
    const int64_t firsts[] = {((const polyad_span *)a)->first, ((const polyad_span *)b)->first};
    return (firsts[0] > firsts[1]) - (firsts[0] < firsts[1]);
}

static int64_t sample_at(const recording *data, double time) {
    return (int64_t)fmin(fmax(round(time * data->rate), 0), (double)data->length);
}

polyad_span *bad_spans(const recording *data, int64_t *count) {
    polyad_span *spans = KEPT(polyad_span, data->annotation_count + 1);
    int64_t marked = 0;
    for (int64_t i = 0; i < data->annotation_count; i++) {
        const annotation *mark = &data->annotations[i];
        const int64_t first = sample_at(data, mark->onset);
        const int64_t end = sample_at(data, mark->onset + mark->duration);
        if (starts_with_word(mark->text, "bad") && end > first)
            spans[marked++] = (polyad_span){.first = first, .count = end - first};
    }
    qsort(spans, (size_t)marked, sizeof *spans, by_first);
    *count = 0;
    for (int64_t i = 0; i < marked; i++) {
        polyad_span *last = &spans[MAX(*count - 1, 0)];
        if (*count > 0 && spans[i].first <= last->first + last->count)
            last->count = MAX(last->count, spans[i].first + spans[i].count - last->first);
        else
            spans[(*count)++] = spans[i];
    }
    return spans;
}

recording apart_from_bad_spans(const recording *data) {
    recording parted = *data;
    int64_t count = 0;
    const polyad_span *spans = bad_spans(data, &count);
    parted.break_room = 0; // the breaks are shared until they grow
    for (int64_t i = 0; i < count; i++) {
        if (spans[i].first > 0)
            add_break(&parted, spans[i].first);
        if (spans[i].first + spans[i].count < data->length)
            add_break(&parted, spans[i].first + spans[i].count);
    }
    break_at_boundaries(&parted);
    return parted;
}
