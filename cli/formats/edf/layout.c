// Lays out the signals and records of a file to be written.
#include "cli/formats/edf/edf.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const char *latin1(const char *text) {
    return recode("UTF-8", "LATIN1", text, &(size_t){strlen(text)});
}

static void add_signal(edf_signal signal, edf_feed feed, edf_layout *layout) {
    edf_file *file = &layout->file;
    signal.position = file->record_bytes;
    file->record_bytes += signal.samples * file->sample_bytes;
    layout->feeds[file->signal_count] = feed;
    file->signals[file->signal_count++] = signal;
}

static void add_channel(const recording *data, int64_t c, edf_layout *layout) {
    const channel *about = &data->channels[c];
    edf_signal signal = {{[EDF_LABEL] = latin1(about->name), [EDF_UNIT] = latin1(about->unit)},
                         .gain = 1};
    if (about->in_file)
        signal = *(const edf_signal *)about->in_file;
    else if (strlen(signal.fields[EDF_LABEL]) > 16)
        NOTE("The name %s is cut to the 16 characters that EDF holds.", about->name);
    signal.samples = layout->file.channel_samples;
    add_signal(signal, (edf_feed){c}, layout);
}

static void add_annotations(int64_t bytes, const edf_signal *copied, edf_layout *layout) {
    const bool is_edf = layout->file.sample_bytes == 2;
    const edf_signal signal = {{is_edf ? "EDF Annotations" : "BDF Annotations", "", "", "-1", "1",
                                is_edf ? "-32768" : "-8388608", is_edf ? "32767" : "8388607"},
                               (bytes + layout->file.sample_bytes - 1) / layout->file.sample_bytes,
                               .is_annotations = true};
    add_signal(signal, (edf_feed){-1, copied}, layout);
}

// The records stay as they are, with the annotations and, in a whole recording, all other signals.
static void follow_origin(const recording *data, const edf_file *origin, edf_layout *layout) {
    edf_file *file = &layout->file;
    file->records = origin->records;
    file->channel_samples = origin->channel_samples;
    if (origin->duration == 0)
        file->fields[EDF_DURATION] = edf_number((double)file->channel_samples / data->rate, 0);
    int64_t c = 0;
    while (!data->is_whole && c < data->width)
        add_channel(data, c++, layout);
    for (int64_t s = 0; s < origin->signal_count; s++) {
        const edf_signal *signal = &origin->signals[s];
        if (signal->is_annotations)
            add_annotations(signal->samples * origin->sample_bytes, signal, layout);
        else if (data->is_whole && signal->samples == origin->channel_samples)
            add_channel(data, c++, layout);
        else if (data->is_whole)
            add_signal(*signal, (edf_feed){-1, signal}, layout);
    }
}

static bool has_exact_duration(int64_t samples, double rate) {
    const char *duration = edf_number((double)samples / rate, 0);
    return duration && fabs((double)samples / strtod(duration, NULL) - rate) <= 1e-12 * rate;
}

// The record nearest to a second that keeps the rate exact, and if it can needs no padding.
static int64_t choose_record(int64_t length, double rate) {
    const int64_t second = (int64_t)fmin(fmax(round(rate), 1), 1e6);
    for (int must_divide = 1; must_divide >= 0; must_divide--)
        for (int64_t i = 0; i < 10 * second; i++) {
            const int64_t samples = i < second ? second - i : i + 1;
            if ((!must_divide || length % samples == 0) && length / samples < EDF_LARGEST_COUNT &&
                (must_divide || samples % second == 0 || samples <= 1000) &&
                has_exact_duration(samples, rate))
                return samples;
        }
    return second;
}

static void add_mark(double sample, double samples, const char *text, recording *data) {
    data->annotations[data->annotation_count++] =
        (annotation){sample / data->rate, samples / data->rate, text};
}

static polyad_status make_records(recording *data, edf_layout *layout) {
    edf_file *file = &layout->file;
    file->channel_samples = choose_record(data->length, data->rate);
    file->records = (data->length + file->channel_samples - 1) / file->channel_samples;
    file->fields[EDF_DURATION] = edf_number((double)file->channel_samples / data->rate, 0);
    if (!file->fields[EDF_DURATION] || file->records > EDF_LARGEST_COUNT)
        return FAIL(POLYAD_ERROR_ARGUMENT, "EDF cannot hold this many samples at %g Hz",
                    data->rate);
    file->duration = strtod(file->fields[EDF_DURATION], NULL);
    for (int64_t c = 0; c < data->width; c++)
        add_channel(data, c, layout);

    annotation *marks = KEPT(annotation, data->annotation_count + data->break_count + 1);
    bool has_boundaries = false;
    for (int64_t i = 0; i < data->annotation_count; i++) {
        marks[i] = data->annotations[i];
        has_boundaries |= strcmp(marks[i].text, BOUNDARY) == 0;
    }
    data->annotations = marks;
    for (int64_t i = 0; !has_boundaries && i < data->break_count; i++)
        add_mark((double)data->breaks[i], 0, BOUNDARY, data);
    const int64_t padding = file->records * file->channel_samples - data->length;
    if (padding > 0) {
        NOTE("The last sample is repeated %" PRId64 " times to fill EDF's last record.", padding);
        add_mark((double)data->length, (double)padding, "BAD_ACQ_SKIP", data); // MNE's word
    }
    int64_t bytes = 0;
    for (int64_t r = 0; data->annotation_count > 0 && r < file->records; r++)
        bytes = MAX(bytes, edf_print_annotations(data, file, r, NULL));
    if (bytes > 0)
        add_annotations(bytes, NULL, layout);
    return POLYAD_OK;
}

polyad_status edf_lay_out(recording *data, int sample_bytes, edf_layout *layout) {
    static const char *const UNKNOWN[EDF_FILE_FIELDS] = {"", "X X X X", "Startdate X X X X",
                                                         "01.01.85", "00.00.00"};
    const edf_file *origin = data->file;
    const int64_t most_signals = data->width + 1 + (origin ? origin->signal_count : 0);
    *layout =
        (edf_layout){{.sample_bytes = sample_bytes, .signals = KEPT(edf_signal, most_signals)},
                     KEPT(edf_feed, most_signals)};
    edf_file *file = &layout->file;
    memcpy(file->fields, origin ? origin->fields : UNKNOWN, sizeof file->fields);
    if (origin)
        follow_origin(data, origin, layout);
    else
        TRY(make_records(data, layout));
    if (file->signal_count > EDF_MOST_SIGNALS)
        return FAIL(POLYAD_ERROR_ARGUMENT, "EDF holds at most %d signals", EDF_MOST_SIGNALS);
    bool is_plus = false;
    for (int64_t s = 0; s < file->signal_count; s++)
        is_plus |= file->signals[s].is_annotations;
    if (is_plus)
        file->fields[EDF_VARIANT] = keep_text("%cDF+%c", sample_bytes == 2 ? 'E' : 'B',
                                              origin && edf_may_have_gaps(origin) ? 'D' : 'C');
    else
        file->fields[EDF_VARIANT] = sample_bytes == 2 ? "" : "24BIT";
    return POLYAD_OK;
}
