#include "cli/recording/marks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char BOUNDARY[] = "boundary";

bool is_boundary(const char *text) {
    return strcmp(text, BOUNDARY) == 0;
}

static int by_sample(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

void break_at_boundaries(recording *data) {
    if (data->break_count > 0)
        return;
    data->breaks = KEPT(int64_t, data->annotation_count);
    for (int64_t i = 0; i < data->annotation_count; i++) {
        const double sample = ceil(data->annotations[i].onset * data->rate - 0.01);
        if (is_boundary(data->annotations[i].text) && sample > 0 && sample < (double)data->length)
            data->breaks[data->break_count++] = (int64_t)sample;
    }
    qsort(data->breaks, (size_t)data->break_count, sizeof *data->breaks, by_sample);
}

void add_annotation(recording *data, annotation mark) {
    if (data->annotation_count >= data->annotation_room) {
        data->annotation_room = 2 * data->annotation_count + 64;
        annotation *larger = KEPT(annotation, data->annotation_room);
        for (int64_t i = 0; i < data->annotation_count; i++)
            larger[i] = data->annotations[i];
        data->annotations = larger;
    }
    data->annotations[data->annotation_count++] = mark;
}

void mark_breaks(recording *data) {
    for (int64_t i = 0; i < data->annotation_count; i++)
        if (is_boundary(data->annotations[i].text))
            return;
    for (int64_t i = 0; data->rate > 0 && i < data->break_count && data->breaks[i] < data->length;
         i++)
        add_annotation(data, (annotation){(double)data->breaks[i] / data->rate, 0, BOUNDARY});
}

void change_rate(double rate, recording *data) {
    for (int64_t i = 0; data->rate > 0 && i < data->annotation_count; i++) {
        data->annotations[i].onset *= data->rate / rate;
        data->annotations[i].duration *= data->rate / rate;
    }
    data->rate = rate;
    data->has_new_rate = true;
}
