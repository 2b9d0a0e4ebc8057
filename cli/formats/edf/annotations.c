// EDF+ keeps lists such as "+onset\x15duration\x14text\x14text\x14\0". The first list of each
// record has the record's own onset.
#include "cli/formats/edf/edf.h"
#include "cli/formats/table/number.h"
#include "cli/recording/marks.h"

#include <math.h>

#include <string.h>
#include <sys/param.h>

enum {
    END_OF_TEXT = 0x14,
    END_OF_ONSET = 0x15
};

typedef struct {
    recording *data;

    double start; // the first record's onset
} collection;

// Gives the list's onset. What is no list is passed over, and gives NaN.
static double parse_list(const char *at, collection *found) {
    number onset;
    number duration = {0};
    at = *at == '+' || *at == '-' ? number_take(at, '.', &onset) : NULL;
    if (at && *at == END_OF_ONSET)
        at = at[1] == END_OF_TEXT ? at + 1 : number_take(at + 1, '.', &duration);
    if (!at || *at != END_OF_TEXT)
        return NAN;
    found->start = isnan(found->start) ? (at[1] == END_OF_TEXT ? onset.value : 0) : found->start;
    for (size_t length = 0; *at++; at += length) {
        length = strcspn(at, (char[]){END_OF_TEXT, '\0'});
        if (length > 0)
            add_annotation(found->data, (annotation){.onset = onset.value - found->start,
                                                     .duration = duration.value,
                                                     .text = edf_text(at, length)});
    }
    return onset.value;
}

static double parse_lists(const char *bytes, int64_t size, collection *found) {
    const double first_onset = parse_list(bytes, found);
    for (const char *at = bytes + strlen(bytes); at < bytes + size; at += strlen(at))
        if (*++at)
            parse_list(at, found);
    return first_onset;
}

// Annotations count time as the samples do, so those after a gap move up by its length.
static void close_gaps(const double *onsets, const edf_file *file, recording *data) {
    for (int64_t i = 0; i < data->annotation_count; i++) {
        double *onset = &data->annotations[i].onset;
        int64_t record = 0;
        for (int64_t limit = file->records; limit - record > 1;) {
            const int64_t middle = (record + limit) / 2;
            *(onsets[middle] - onsets[0] <= *onset ? &record : &limit) = middle;
        }
        *onset = (double)record * file->duration +
                 fmin(*onset - (onsets[record] - onsets[0]), file->duration);
    }
}

static void find_breaks(const double *onsets, const edf_file *file, recording *data) {
    data->breaks = KEPT(int64_t, file->records);
    for (int64_t r = 1; r < file->records; r++)
        if (fabs(onsets[r] - onsets[r - 1] - file->duration) * data->rate > 0.5)
            data->breaks[data->break_count++] = r * file->channel_samples;
    if (data->break_count == 0)
        return;
    NOTE("Time jumps at %" PRId64 " places, which no filter or lag crosses.", data->break_count);
    close_gaps(onsets, file, data);
}

polyad_status edf_read_annotations(const edf_file *file, recording *data) {
    collection found = {.data = data, .start = NAN};
    double *onsets = NULL;
    for (int64_t s = 0; s < file->signal_count; s++) {
        const edf_signal *signal = &file->signals[s];
        const int64_t size = signal->samples * file->sample_bytes;
        if (!signal->is_annotations || size == 0)
            continue;
        const bool keeps_time = !onsets && edf_may_have_gaps(file);
        onsets = keeps_time ? KEPT(double, file->records) : onsets;
        char *bytes = KEPT(char, size + 2);
        for (int64_t r = 0; r < file->records; r++) {
            TRY(input_read(file->stream, edf_record_position(file, r) + signal->position, size,
                           bytes));
            const double onset = parse_lists(bytes, size, &found);
            if (keeps_time)
                onsets[r] = isnan(onset) && r > 0 ? onsets[r - 1] + file->duration : onset;
        }
    }
    if (onsets)
        find_breaks(onsets, file, data);
    return POLYAD_OK;
}

// Up to nine decimals, and never an exponent.
static int print_seconds(const char *format, double seconds, char text[NUMBER_BYTES]) {
    int length = snprintf(text, NUMBER_BYTES, format, fmax(fmin(seconds, 1e15), -1e15));
    while (text[length - 1] == '0')
        length--;
    return length - (text[length - 1] == '.');
}

static int64_t print_list(annotation mark, char *bytes, int64_t used) {
    char text[2 * NUMBER_BYTES + 2];
    int length = print_seconds("%+.9f", mark.onset, text);
    if (mark.duration > 0) {
        text[length++] = END_OF_ONSET;
        length += print_seconds("%.9f", mark.duration, text + length);
    }
    const size_t size = (size_t)length + strlen(mark.text) + 3;
    if (bytes)
        snprintf(bytes + used, size, "%.*s%c%s%c", length, text, END_OF_TEXT, mark.text,
                 END_OF_TEXT);
    return used + (int64_t)size;
}

// Annotations may stand in any record. Sharing them out evenly keeps the records short.
int64_t edf_print_annotations(const recording *data, const edf_file *file, int64_t record,
                              char *bytes) {
    const int64_t share = (data->annotation_count + file->records - 1) / file->records;
    int64_t used = print_list(
        (annotation){.onset = (double)record * file->duration, .duration = 0, .text = ""}, bytes,
        0);
    for (int64_t i = record * share; i < MIN((record + 1) * share, data->annotation_count); i++)
        used = print_list(data->annotations[i], bytes, used);
    return used;
}
