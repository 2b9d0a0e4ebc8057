// EDF+ keeps lists such as "+onset\x15duration\x14text\x14text\x14\0". The first list of each
// record has the record's own onset.
#include "cli/formats/edf/edf.h"
#include "cli/formats/table/number.h"
#include "cli/recording/marks.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

typedef struct {
    recording *data;
    edf_file *file;
    bool has_start;
} collection;

// Digits with at most one point between them, as the standard has it.
static bool is_decimal(const char *at, const char *end) {
    int points = 0;
    for (const char *digit = at; digit < end; digit++)
        points += *digit == '.' ? 1 : isdigit((unsigned char)*digit) ? 0 : 2;
    return at < end && points <= 1 && *at != '.' && end[-1] != '.';
}

// Gives the list's onset. What is no list is passed over, and gives NaN.
static double parse_list(const char *list, collection *found) {
    edf_file *file = found->file;
    number onset;
    number duration = {0};
    const char *at = *list == '+' || *list == '-' ? number_take(list, '.', &onset) : NULL;
    file->is_irregular |= !at || !is_decimal(list + 1, at);
    if (at && *at == EDF_END_OF_ONSET) {
        const char *digits = at + 1;
        at = *digits == EDF_END_OF_TEXT ? digits : number_take(digits, '.', &duration);
        file->is_irregular |= !at || !is_decimal(digits, at);
    }
    if (!at || *at != EDF_END_OF_TEXT) {
        file->is_irregular = true;
        file->unreadable += *list != '\0';
        return NAN;
    }
    if (!found->has_start && at[1] == EDF_END_OF_TEXT)
        file->start = onset.value;
    found->has_start = true;
    size_t length = 0;
    for (; *at++; at += length) {
        length = strcspn(at, (char[]){EDF_END_OF_TEXT, '\0'});
        if (length > 0)
            add_annotation(found->data, (annotation){.onset = onset.value - file->start,
                                                     .duration = duration.value,
                                                     .text = edf_text(at, length, file)});
    }
    file->is_irregular |= length > 0;
    return onset.value;
}

static double parse_lists(const char *bytes, int64_t size, collection *found) {
    const double first_onset = *bytes ? parse_list(bytes, found) : NAN;
    const char *end = bytes + size;
    const char *at = bytes + strlen(bytes);
    while (at < end && at > bytes && at[1]) {
        parse_list(++at, found);
        at += strlen(at);
    }
    if (at < end && memcmp(at, at + 1, (size_t)(end - at)) == 0) // only NULs are left
        return first_onset;
    found->file->is_irregular = true;
    for (; at < end; at += strlen(at))
        if (*++at)
            parse_list(at, found);
    return first_onset;
}

// Whether a record starts with its own time, to the tick where the one before it ends.
static bool keeps_time(const char *bytes, double onset, const edf_file *file, int64_t record) {
    const char *end = bytes + strspn(bytes, "+.0123456789");
    const double ticks = rint((file->start + (double)record * file->duration) * EDF_TICKS);
    return end[0] == EDF_END_OF_TEXT && end[1] == EDF_END_OF_TEXT && file->start < 1 &&
           onset == ticks / EDF_TICKS;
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

double edf_gap_before(const edf_file *file, int64_t record) {
    const double gap = file->onsets[record] - file->onsets[record - 1] - file->duration;
    return fabs(gap) * (double)file->channel_samples > 0.5 * file->duration ? gap : 0;
}

static void find_breaks(edf_file *file, recording *data) {
    for (int64_t r = 1; r < file->records; r++)
        if (edf_gap_before(file, r) != 0)
            add_break(data, r * file->channel_samples);
    if (data->break_count == 0) {
        file->onsets = NULL;
        return;
    }
    NOTE("Time jumps at %" PRId64 " places, which no filter or lag crosses.", data->break_count);
    close_gaps(file->onsets, file, data);
}

polyad_status edf_read_annotations(edf_file *file, recording *data) {
    collection found = {.data = data, .file = file};
    const int64_t recoded = file->recoded.count + file->flattened;
    for (int64_t s = 0; s < file->signal_count; s++) {
        const edf_signal *signal = &file->signals[s];
        const int64_t size = signal->samples * file->sample_bytes;
        if (!signal->is_annotations || size == 0)
            continue;
        const bool has_times = !file->is_plus;
        file->is_plus = true;
        if (has_times && file->duration > 0 && strstr(file->fields[EDF_VARIANT], "DF+D"))
            file->onsets = KEPT(double, file->records);
        char *bytes = KEPT(char, size + 2);
        for (int64_t r = 0; r < file->records; r++) {
            TRY(input_read(file->stream, edf_record_position(file, r) + signal->position, size,
                           bytes));
            const double onset = parse_lists(bytes, size, &found);
            file->is_irregular |= has_times && !keeps_time(bytes, onset, file, r);
            if (has_times && file->onsets)
                file->onsets[r] = !isnan(onset) ? onset
                                  : r > 0       ? file->onsets[r - 1] + file->duration
                                                : 0;
        }
    }
    file->is_irregular |= file->recoded.count + file->flattened > recoded;
    if (file->unreadable > 0)
        NOTE("%" PRId64 " annotations are damaged, and left out.", file->unreadable);
    if (file->onsets)
        find_breaks(file, data);
    return POLYAD_OK;
}
