// Prints a new file's annotations. They may stand in any record, and sharing their bytes out evenly
// keeps the records short.
#include "cli/formats/edf/edf.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    TIMES_BYTES = 64 // of an onset and a duration
};

static int without_zeros(const char *text, int length) {
    while (text[length - 1] == '0')
        length--;
    return length - (text[length - 1] == '.');
}

// Up to nine decimals, and never an exponent.
static int print_seconds(const char *format, double seconds, char *text) {
    return without_zeros(text,
                         snprintf(text, TIMES_BYTES / 2, format, fmax(fmin(seconds, 1e11), -1e11)));
}

// With its closing NUL.
static int64_t print_list(annotation mark, char *bytes) {
    int length = print_seconds("%+.9f", mark.onset, bytes);
    if (mark.duration > 0) {
        bytes[length++] = EDF_END_OF_ONSET;
        length += print_seconds("%.9f", mark.duration, bytes + length);
    }
    bytes[length++] = EDF_END_OF_TEXT;
    char *end = stpcpy(bytes + length, mark.text);
    *end++ = EDF_END_OF_TEXT;
    *end++ = '\0';
    return end - bytes;
}

// Strict readers want each record to start exactly where the one before it ends.
static int print_time_of_record(const edf_lists *lists, int64_t record, char *bytes) {
    const int64_t ticks = lists->first_tick + record * lists->record_ticks;
    int length = without_zeros(bytes, snprintf(bytes, TIMES_BYTES, "+%" PRId64 ".%07" PRId64,
                                               ticks / EDF_TICKS, ticks % EDF_TICKS));
    bytes[length++] = EDF_END_OF_TEXT;
    bytes[length++] = EDF_END_OF_TEXT;
    bytes[length++] = '\0';
    return length;
}

edf_needs edf_measure_lists(const recording *data) {
    edf_needs needs = {0};
    for (int64_t i = 0; i < data->annotation_count; i++) {
        const int64_t bytes = (int64_t)strlen(data->annotations[i].text) + TIMES_BYTES;
        needs.list_bytes += bytes;
        needs.longest_list = MAX(needs.longest_list, bytes);
    }
    return needs;
}

int64_t edf_print_lists(const recording *data, const edf_file *file, int64_t first_tick,
                        edf_lists *lists) {
    *lists = (edf_lists){.bytes = KEPT(char, edf_measure_lists(data).list_bytes),
                         .starts = KEPT(int64_t, file->records + 1),
                         .first_tick = first_tick,
                         .record_ticks = llround(file->duration * EDF_TICKS)};
    // Annotations stay with their samples where the rate was rounded.
    const double stretch = data->rate * file->duration / (double)file->channel_samples;
    int64_t total = 0;
    int64_t empty = 0;
    for (int64_t i = 0; i < data->annotation_count; i++) {
        annotation mark = data->annotations[i];
        mark.onset = mark.onset * stretch + (double)first_tick / EDF_TICKS;
        mark.duration *= stretch;
        empty += !*mark.text;
        mark.text = *mark.text ? mark.text : "n/a";
        total += print_list(mark, lists->bytes + total);
    }
    if (empty > 0)
        NOTE("%" PRId64 " annotations without text get \"n/a\", since EDF+ needs one.", empty);
    const int64_t share = total / file->records + 1;
    int64_t most = 0;
    for (int64_t r = 0, at = 0; r < file->records; r++) {
        char time[TIMES_BYTES];
        while (at < MIN((r + 1) * share, total))
            at += (int64_t)strlen(lists->bytes + at) + 1;
        lists->starts[r + 1] = at;
        most = MAX(most, print_time_of_record(lists, r, time) + at - lists->starts[r]);
    }
    return most;
}

void edf_put_lists(const edf_lists *lists, int64_t record, unsigned char *bytes) {
    char time[TIMES_BYTES];
    const int length = print_time_of_record(lists, record, time);
    memcpy(bytes, time, (size_t)length);
    memcpy(bytes + length, lists->bytes + lists->starts[record],
           (size_t)(lists->starts[record + 1] - lists->starts[record]));
}
