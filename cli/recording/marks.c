#include "cli/recording/marks.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char BOUNDARY[] = "boundary";

bool starts_with_word(const char *text, const char *word) {
    return strncasecmp(text, word, strlen(word)) == 0 &&
           !islower((unsigned char)text[strlen(word)]);
}

// MNE joins runs with "BAD boundary" and "EDGE boundary", and BrainVision with "New Segment".
bool is_boundary(const char *text) {
    return strcasecmp(text, BOUNDARY) == 0 || strcasecmp(text, "BAD boundary") == 0 ||
           strcasecmp(text, "BAD_boundary") == 0 || starts_with_word(text, "edge") ||
           starts_with_word(text, "New Segment");
}

static int by_sample(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

// The samples after the boundaries, with room for `more`.
static int64_t *boundary_samples(const recording *data, int64_t more, int64_t *count) {
    int64_t *samples = KEPT(int64_t, 2 * data->annotation_count + more);
    *count = 0;
    for (int64_t i = 0; i < data->annotation_count; i++) {
        const annotation *mark = &data->annotations[i];
        // MNE's filter stops at both ends of these.
        const int ends =
            starts_with_word(mark->text, "BAD_ACQ_SKIP") || starts_with_word(mark->text, "edge")
                ? 2
                : is_boundary(mark->text);
        for (int end = 0; end < ends; end++) {
            // Writers round onsets, and EEGLAB puts them half a sample early.
            const double sample = ceil((mark->onset + end * mark->duration) * data->rate - 0.25);
            if (sample > 0 && sample < (double)data->length)
                samples[(*count)++] = (int64_t)sample;
        }
    }
    return samples;
}

void break_at_boundaries(recording *data) {
    int64_t count = 0;
    int64_t *breaks = boundary_samples(data, data->break_count, &count);
    for (int64_t i = 0; i < data->break_count; i++)
        breaks[count++] = data->breaks[i];
    qsort(breaks, (size_t)count, sizeof *breaks, by_sample);
    data->breaks = breaks;
    data->break_count = data->break_room = 0;
    for (int64_t i = 0; i < count; i++)
        if (i == 0 || breaks[i] != breaks[i - 1])
            breaks[data->break_count++] = breaks[i];
}

void add_break(recording *data, int64_t sample) {
    if (data->break_count >= data->break_room) {
        data->break_room = 2 * data->break_count + 64;
        int64_t *larger = KEPT(int64_t, data->break_room);
        for (int64_t i = 0; i < data->break_count; i++)
            larger[i] = data->breaks[i];
        data->breaks = larger;
    }
    data->breaks[data->break_count++] = sample;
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
    int64_t count = 0;
    int64_t *marked = boundary_samples(data, 0, &count);
    qsort(marked, (size_t)count, sizeof *marked, by_sample);
    for (int64_t i = 0; data->rate > 0 && i < data->break_count && data->breaks[i] < data->length;
         i++)
        if (!bsearch(&data->breaks[i], marked, (size_t)count, sizeof *marked, by_sample))
            add_annotation(data, (annotation){.onset = (double)data->breaks[i] / data->rate,
                                              .duration = 0,
                                              .text = BOUNDARY});
}

void change_rate(double rate, recording *data) {
    for (int64_t i = 0; data->rate > 0 && i < data->annotation_count; i++) {
        data->annotations[i].onset *= data->rate / rate;
        data->annotations[i].duration *= data->rate / rate;
    }
    data->rate = rate;
    data->has_new_rate = true;
}
