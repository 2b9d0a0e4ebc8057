// A set's events. Latencies count samples from 1, through all epochs. A boundary lies between two
// samples, and its duration is that of what was cut out.
#include "cli/formats/mat/mat.h"
#include "cli/recording/marks.h"

#include <math.h>
#include <string.h>

static const double NUMERIC_BOUNDARY = -99;

// The number becomes text once a set has any type that is text.
static const char *text_of(matvar_t *events, int64_t i) {
    const char *text = mat_text(mat_field(events, "type", i));
    return strcmp(text, "-99") == 0 ? "boundary" : text;
}

static double sample_of(matvar_t *events, int64_t i) {
    return mat_number(mat_field(events, "latency", i)) - 1;
}

static double samples_in(matvar_t *events, int64_t i, const char *text) {
    const double samples = mat_number(mat_field(events, "duration", i));
    return samples > 0 && !is_boundary(text) ? samples : 0;
}

void eeglab_take_events(matvar_t *events, recording *data) {
    for (int64_t i = 0; i < mat_size(events) && mat_field(events, "latency", 0); i++) {
        const char *text = text_of(events, i);
        if (isfinite(sample_of(events, i)))
            add_annotation(data, (annotation){.onset = sample_of(events, i) / data->rate,
                                              .duration = samples_in(events, i, text) / data->rate,
                                              .text = text});
    }
}

matvar_t *eeglab_events_of(const recording *data) {
    matvar_t *events = mat_struct(
        data->annotation_count,
        (const char *[]){"type", "latency", "duration", data->epoch_length ? "epoch" : NULL, NULL});
    for (int64_t i = 0; i < data->annotation_count; i++) {
        const annotation mark = data->annotations[i];
        mat_set(events, "type", i, mat_of_text(mark.text));
        mat_set(events, "latency", i, mat_of_number(mark.onset * data->rate + 1));
        mat_set(events, "duration", i, mat_of_number(mark.duration * data->rate));
        if (data->epoch_length)
            mat_set(events, "epoch", i,
                    mat_of_number(
                        floor((mark.onset * data->rate + 0.5) / (double)data->epoch_length) + 1));
    }
    return events;
}

// Moves an event into the range, if it starts there or lasts into it. One with no time stays.
static bool shift_event(matvar_t *events, int64_t i, const recording *data) {
    const double start = sample_of(events, i) - (double)data->first_sample;
    const double end = start + samples_in(events, i, text_of(events, i));
    const bool starts_before = start < -0.5;
    if (!isfinite(start))
        return true;
    if (start >= (double)data->length - 0.5 || (starts_before && (end <= 0 || data->epoch_length)))
        return false;
    mat_set(events, "latency", i, mat_of_number(starts_before ? 1 : start + 1));
    if (starts_before)
        mat_set(events, "duration", i, mat_of_number(end));
    const double epoch = mat_number(mat_field(events, "epoch", i));
    const int64_t passed = data->epoch_length ? data->first_sample / data->epoch_length : 0;
    if (!isnan(epoch) && data->epoch_length)
        mat_set(events, "epoch", i, mat_of_number(epoch - (double)passed));
    return true;
}

// Epochs list their events by number. `numbers` has the new one for each, or 0.
static void renumber(matvar_t *list, const int64_t *numbers, int64_t count) {
    double *old = mat_doubles(list);
    for (int64_t i = 0; old && i < mat_size(list); i++)
        old[i] = old[i] >= 1 && old[i] <= (double)count ? (double)numbers[(int64_t)old[i] - 1] : 0;
    for (int64_t i = 0; i < mat_member_count(list); i++)
        renumber(mat_cell(list, i), numbers, count);
}

static void make_boundary(matvar_t *events, int64_t i, int64_t sample, bool is_numeric,
                          bool has_duration) {
    mat_set(events, "type", i,
            is_numeric ? mat_of_number(NUMERIC_BOUNDARY) : mat_of_text("boundary"));
    mat_set(events, "latency", i, mat_of_number((double)sample + 0.5));
    if (has_duration)
        mat_set(events, "duration", i, mat_of_number(0));
}

// `urevent` stays whole, as in EEGLAB: it is the record of the events before any cut.
void eeglab_cut_events(mat_file *file, const recording *data) {
    matvar_t *events = mat_beside(file, "event");
    const int64_t count = mat_size(events);
    const int axis = count > 1 ? mat_axis_of_length(events, count) : 1;
    if (!mat_field(events, "latency", 0) || axis < 0) {
        mat_put_beside(file, "event", eeglab_events_of(data));
        return;
    }
    // Where epochs are joined, boundaries stand for their edges.
    const int64_t edges = file->as_read.epoch_length && !data->epoch_length ? data->break_count : 0;
    const bool is_numeric = mat_is_numeric(mat_field(events, "type", 0));
    const bool has_durations = mat_field(events, "duration", 0);
    index_list kept = {.indices = KEPT(int64_t, count + edges)};
    int64_t *numbers = KEPT(int64_t, count);
    for (int64_t i = 0, edge = 0; i <= count; i++) {
        if (i < count && !shift_event(events, i, data))
            continue;
        const double sample = i < count ? sample_of(events, i) : INFINITY;
        for (; edge < edges && data->breaks[edge] < data->length &&
               (double)data->breaks[edge] - 0.5 <= sample;
             edge++)
            kept.indices[kept.count++] = -data->breaks[edge];
        if (i < count) {
            kept.indices[kept.count++] = i;
            numbers[i] = kept.count;
        }
    }
    mat_pick(events, axis, kept);
    for (int64_t i = 0; i < kept.count; i++)
        if (kept.indices[i] < 0)
            make_boundary(events, i, -kept.indices[i], is_numeric, has_durations);
    matvar_t *epochs = mat_beside(file, "epoch");
    for (int64_t i = 0; i < mat_size(epochs); i++)
        renumber(mat_field(epochs, "event", i), numbers, count);
}
