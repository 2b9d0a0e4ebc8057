// Lays out the signals and records of a file to be written.
#include "cli/formats/edf/edf.h"
#include "cli/recording/marks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

// iconv would spell a Greek mu as m, and so make millivolts of microvolts.
static const char *field_for(const char *text, size_t width) {
    char *plain = keep_text("%s", text);
    for (char *mu = plain; (mu = strstr(mu, "\xce\xbc"));)
        memcpy(mu, "\xc2\xb5", 2); // NOLINT(bugprone-not-null-terminated-result): within a string
    char *field = recode("UTF-8", "LATIN1", plain, &(size_t){strlen(plain)});
    field[strnlen(field, width)] = '\0';
    if (strcmp(edf_text(field, strlen(field)), plain) != 0)
        NOTE("%s becomes %s, since EDF holds %zu Latin characters.", text,
             edf_text(field, strlen(field)), width);
    return field;
}

static void add_signal(edf_signal signal, edf_signal_source from, edf_layout *layout) {
    edf_file *file = &layout->file;
    signal.position = file->record_bytes;
    file->record_bytes += signal.samples * file->sample_bytes;
    layout->sources[file->signal_count] = from;
    file->signals[file->signal_count++] = signal;
}

static void add_channel(const recording *data, int64_t c, edf_layout *layout) {
    const channel *about = &data->channels[c];
    edf_signal signal = about->in_file
                            ? *(const edf_signal *)about->in_file
                            : (edf_signal){.fields = {[EDF_LABEL] = field_for(about->name, 16),
                                                      [EDF_UNIT] = field_for(about->unit, 8)},
                                           .gain = 1};
    signal.samples = layout->file.channel_samples;
    add_signal(signal, (edf_signal_source){.column = c}, layout);
}

static void add_annotations(int64_t bytes, const edf_signal *copied, edf_layout *layout) {
    const bool is_edf = layout->file.sample_bytes == 2;
    const edf_signal signal = {
        .fields = {is_edf ? "EDF Annotations" : "BDF Annotations", "", "", "-1", "1",
                   is_edf ? "-32768" : "-8388608", is_edf ? "32767" : "8388607"},
        .samples = (bytes + layout->file.sample_bytes - 1) / layout->file.sample_bytes,
        .is_annotations = true};
    add_signal(signal, (edf_signal_source){.column = -1, .copied = copied}, layout);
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
            add_signal(*signal, (edf_signal_source){.column = -1, .copied = signal}, layout);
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

    const int64_t padding = file->records * file->channel_samples - data->length;
    if (padding > 0) {
        NOTE("The last sample is repeated %" PRId64 " times to fill EDF's last record.", padding);
        // MNE knows this word.
        add_annotation(data, (annotation){.onset = (double)data->length / data->rate,
                                          .duration = (double)padding / data->rate,
                                          .text = "BAD_ACQ_SKIP"});
    }
    int64_t bytes = 0;
    for (int64_t r = 0; data->annotation_count > 0 && r < file->records; r++)
        bytes = MAX(bytes, edf_print_annotations(data, file, r, NULL));
    if (bytes > 0)
        add_annotations(bytes, NULL, layout);
    return POLYAD_OK;
}

// EDF+ spells the date once more, after "Startdate ".
static void start_later(double seconds, edf_file *file) {
    static const char MONTHS[] = "JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC";
    struct tm start = {0};
    if (!strptime(keep_text("%s %s", file->fields[EDF_DATE], file->fields[EDF_TIME]),
                  "%d.%m.%y %H.%M.%S", &start))
        return;
    const time_t later = timegm(&start) + (time_t)fmin(seconds, 1e9);
    gmtime_r(&later, &start);
    file->fields[EDF_DATE] =
        keep_text("%02d.%02d.%02d", start.tm_mday, start.tm_mon + 1, start.tm_year % 100);
    file->fields[EDF_TIME] = keep_text("%02d.%02d.%02d", start.tm_hour, start.tm_min, start.tm_sec);
    const char *rest = strptime(file->fields[EDF_RECORDING], "Startdate %d-%b-%Y", &(struct tm){0});
    if (rest)
        file->fields[EDF_RECORDING] =
            keep_text("Startdate %02d-%.3s-%d%s", start.tm_mday, MONTHS + 3 * (size_t)start.tm_mon,
                      start.tm_year + 1900, rest);
}

// Some of a file's samples get new records, which hold one rate.
static void leave_origin(recording *data, edf_file *file) {
    const edf_file *origin = data->file;
    start_later((double)data->first_sample / data->rate, file);
    for (const edf_signal *signal = origin->signals;
         data->is_whole && signal < origin->signals + origin->signal_count; signal++)
        if (!signal->is_annotations && signal->samples != origin->channel_samples)
            NOTE("%s has another rate, and is not written with a time range.",
                 signal->fields[EDF_LABEL]);
    data->file = NULL;
}

polyad_status edf_lay_out(recording *data, int sample_bytes, edf_layout *layout) {
    static const char *const UNKNOWN[EDF_FILE_FIELDS] = {"", "X X X X", "Startdate X X X X",
                                                         "01.01.85", "00.00.00"};
    const edf_file *origin = data->file;
    const int64_t most_signals = data->width + 1 + (origin ? origin->signal_count : 0);
    *layout = (edf_layout){
        .file = {.sample_bytes = sample_bytes, .signals = KEPT(edf_signal, most_signals)},
        .sources = KEPT(edf_signal_source, most_signals)};
    edf_file *file = &layout->file;
    memcpy(file->fields, origin ? origin->fields : UNKNOWN, sizeof file->fields);
    if (origin && data->is_cut)
        leave_origin(data, file);
    if (data->file)
        follow_origin(data, origin, layout);
    else
        TRY(make_records(data, layout));
    if (file->signal_count > EDF_MOST_SIGNALS)
        return FAIL(POLYAD_ERROR_ARGUMENT, "EDF holds at most %d signals", EDF_MOST_SIGNALS);
    bool is_plus = false;
    for (int64_t s = 0; s < file->signal_count; s++)
        is_plus |= file->signals[s].is_annotations;
    if (is_plus)
        file->fields[EDF_VARIANT] =
            keep_text("%cDF+%c", sample_bytes == 2 ? 'E' : 'B',
                      data->file && edf_may_have_gaps(data->file) ? 'D' : 'C');
    else
        file->fields[EDF_VARIANT] = sample_bytes == 2 ? "" : "24BIT";
    return POLYAD_OK;
}
