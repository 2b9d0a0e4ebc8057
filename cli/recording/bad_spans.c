#include "cli/recording/marks.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

// MNE-Python takes any text that starts so, in any case; "badminton" should not count.
static bool is_bad(const char *text) {
    return strncasecmp(text, "bad", 3) == 0 && (text[3] == '_' || text[3] == ' ' || !text[3]);
}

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
        if (is_bad(mark->text) && end > first)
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
