#include "cli/formats/edf/edf.h"
#include "cli/formats/table/number.h"
#include "cli/recording/names.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const int FILE_WIDTHS[EDF_FILE_FIELDS] = {8, 80, 80, 8, 8, 8, 44, 8, 8, 4};
static const int SIGNAL_WIDTHS[EDF_SIGNAL_FIELDS] = {16, 80, 8, 8, 8, 8, 8, 80, 8, 32};

// In a reserved field, for a dummy that had to get a range.
static const char DUMMY[] = "dummy";

// Some recorders pad with NULs.
static const char *take_field(const char **at, int width, edf_file *file) {
    *at += width;
    return edf_text(*at - width, strnlen(*at - width, (size_t)width), file);
}

static polyad_status parse_number(const char *field, const char *what, double *value) {
    number parsed;
    const char *end = number_take(field, strchr(field, ',') ? ',' : '.', &parsed);
    if (!end || *end)
        return FAIL(POLYAD_ERROR_FORMAT, "%s is \"%s\", which is no number", what, field);
    *value = parsed.value;
    return POLYAD_OK;
}

static polyad_status parse_count(const char *field, const char *what, int lowest, int highest,
                                 int64_t *count) {
    double value = 0;
    TRY(parse_number(field, what, &value));
    if (value < lowest || value > highest || value != floor(value))
        return FAIL(POLYAD_ERROR_FORMAT, "%s is %g, not a whole number from %d to %d", what, value,
                    lowest, highest);
    *count = (int64_t)value;
    return POLYAD_OK;
}

polyad_status edf_range_ends(const edf_signal *signal, double ends[4]) {
    for (int i = 0; i < 4; i++)
        TRY(parse_number(signal->fields[EDF_PHYSICAL_LOW + i], "an end of its range", &ends[i]));
    return POLYAD_OK;
}

polyad_status edf_calibrate(edf_signal *signal) {
    double ends[4];
    TRY(edf_range_ends(signal, ends));
    const double physical = ends[1] - ends[0];
    const double digital = ends[3] - ends[2];
    signal->is_dummy =
        physical == 0 || digital == 0 ||
        (signal->fields[EDF_RESERVED] && strcmp(signal->fields[EDF_RESERVED], DUMMY) == 0);
    signal->gain = (physical == 0 ? 1 : physical) / (digital == 0 ? 1 : digital);
    signal->offset = ends[0] - ends[2] * signal->gain;
    if (!isfinite(fabs(signal->gain) * 0x1p24 + fabs(signal->offset)) || !isnormal(signal->gain))
        return FAIL(POLYAD_ERROR_FORMAT, "its range is beyond what a number can hold");
    return POLYAD_OK;
}

static bool is_label_of_annotations(const char *label) {
    return *label && strncasecmp(label + 1, "DF Annotations", 14) == 0 &&
           !label[15 + strspn(label + 15, " ")];
}

// Some recorders give their status the electrodes' range, though its integers are the codes.
static polyad_status find_bits(edf_signal *signal) {
    double ends[4];
    TRY(edf_range_ends(signal, ends));
    const bool is_as_electrode = ends[3] - ends[2] == 0xffffff && fabs(signal->gain) < 1 &&
                                 fabs(ends[0] + ends[1]) <= 1e-4 * fabs(ends[1] - ends[0]);
    if (is_as_electrode) {
        signal->gain = 1;
        signal->offset = 0;
    }
    signal->is_bits = is_as_electrode ||
                      (signal->gain == 1 && (strcasecmp(signal->fields[EDF_LABEL], "Status") == 0 ||
                                             strcasecmp(signal->fields[EDF_UNIT], "Boolean") == 0));
    return POLYAD_OK;
}

static polyad_status parse_signal(int sample_bytes, edf_signal *signal) {
    const char *label = signal->fields[EDF_LABEL];
    signal->is_annotations = is_label_of_annotations(label);
    TRY(parse_count(signal->fields[EDF_SAMPLES], "its number of samples in a record", 0,
                    EDF_LARGEST_COUNT, &signal->samples));
    if (signal->is_annotations)
        return POLYAD_OK;
    TRY(edf_calibrate(signal));
    return sample_bytes == 3 && is_status_name(label) ? find_bits(signal) : POLYAD_OK;
}

static polyad_status read_signals(edf_file *file) {
    const char *at = keep(file->signal_count, EDF_BLOCK);
    TRY(input_read(file->stream, EDF_BLOCK, file->signal_count * EDF_BLOCK, (char *)at));
    file->signals = KEPT(edf_signal, file->signal_count);
    for (int f = 0; f < EDF_SIGNAL_FIELDS; f++)
        for (int64_t s = 0; s < file->signal_count; s++)
            file->signals[s].fields[f] = take_field(&at, SIGNAL_WIDTHS[f], file);
    for (int64_t s = 0; s < file->signal_count; s++) {
        if (parse_signal(file->sample_bytes, &file->signals[s]) != POLYAD_OK)
            return FAIL(POLYAD_ERROR_FORMAT, "signal %" PRId64 ": %s", s + 1, polyad_last_error());
        file->signals[s].position = file->record_bytes;
        file->record_bytes += file->signals[s].samples * file->sample_bytes;
    }
    return POLYAD_OK;
}

static const char *span_of(const edf_file *file, int64_t records) {
    return keep_text("%" PRId64 " records (%g s)", records, (double)records * file->duration);
}

// A recorder that was not stopped leaves a count of -1 or 0, or an earlier one.
static polyad_status count_records(edf_file *file, int64_t bytes) {
    int64_t stated = 0;
    TRY(parse_count(file->fields[EDF_RECORDS], "the number of records", -1, EDF_LARGEST_COUNT,
                    &stated));
    const int64_t held = file->record_bytes ? bytes / file->record_bytes : 0;
    const int64_t rest = bytes - held * file->record_bytes;
    if (stated > 10 * held)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "the file is cut short: its header promises %" PRId64
                    " records, and it holds %" PRId64,
                    stated, held);
    if (held == 0)
        return FAIL(POLYAD_ERROR_FORMAT, "there is not one whole record of samples");
    file->records = stated > 0 && stated < held && rest > 0 ? stated : held;
    if (stated <= 0)
        NOTE("The header does not count the records; the file holds %" PRId64 ".", held);
    else if (stated > held)
        NOTE("The file is cut short: of the %s in its header, the %s that are whole are read.",
             span_of(file, stated), span_of(file, held));
    else if (stated < file->records)
        NOTE("The header counts %s, but the file holds %s. All are read.", span_of(file, stated),
             span_of(file, held));
    if (file->records < held)
        NOTE("What follows the %s in the header is left out, and is as long as %s.",
             span_of(file, stated), span_of(file, held - stated));
    else if (rest > 0)
        NOTE("%" PRId64 " bytes after the last whole record are left out.", rest);
    return POLYAD_OK;
}

polyad_status edf_read_header(const char *path, edf_file *file) {
    char block[EDF_BLOCK] = "";
    int64_t size = 0;
    TRY(input_open(path, &file->stream, &size));
    TRY(input_read(file->stream, 0, EDF_BLOCK, block));
    if (block[0] != '0' && block[0] != '\xff')
        return FAIL(POLYAD_ERROR_FORMAT, "this is not an EDF or BDF file");
    file->sample_bytes = block[0] == '0' ? 2 : 3;
    const char *at = block + FILE_WIDTHS[EDF_VERSION];
    for (int f = EDF_VERSION + 1; f < EDF_FILE_FIELDS; f++)
        file->fields[f] = take_field(&at, FILE_WIDTHS[f], file);
    TRY(parse_count(file->fields[EDF_SIGNALS], "the number of signals", 1, EDF_MOST_SIGNALS,
                    &file->signal_count));
    TRY(parse_number(file->fields[EDF_DURATION], "the duration of a record", &file->duration));
    file->duration = file->duration > 1e-9 && file->duration < 1e9 ? file->duration : 0;
    if (size < edf_record_position(file, 0))
        return FAIL(POLYAD_ERROR_FORMAT,
                    "the file is cut short within the header of its %" PRId64 " signals",
                    file->signal_count);
    TRY(read_signals(file));
    return count_records(file, size - edf_record_position(file, 0));
}

polyad_status edf_read_records(const edf_file *file, int64_t first, int64_t count, void *bytes) {
    return input_read(file->stream, edf_record_position(file, first), count * file->record_bytes,
                      bytes);
}

void edf_make_ascii(edf_signal *signal, name_list *changes) {
    for (int f = 0; f < EDF_SIGNAL_FIELDS; f++)
        signal->fields[f] = edf_field(signal->fields[f], (size_t)SIGNAL_WIDTHS[f], changes);
    const char *label = signal->fields[EDF_LABEL];
    if (!signal->is_annotations && is_label_of_annotations(label + strspn(label, " "))) {
        signal->fields[EDF_LABEL] = "Annotations";
        list_name(changes, keep_text("\"%s\" as \"Annotations\"", label));
    }
    if (signal->is_dummy)
        signal->fields[EDF_RESERVED] = DUMMY;
}

static void put_field(const char *text, int width, FILE *stream) {
    fprintf(stream, "%-*.*s", width, width, text ? text : "");
}

void edf_write_header(const edf_file *file, FILE *stream) {
    edf_file whole = *file;
    whole.fields[EDF_VERSION] = file->sample_bytes == 2 ? "0" : "\377BIOSEMI";
    whole.fields[EDF_HEADER_BYTES] = keep_text("%" PRId64, edf_record_position(file, 0));
    whole.fields[EDF_RECORDS] = keep_text("%" PRId64, file->records);
    whole.fields[EDF_SIGNALS] = keep_text("%" PRId64, file->signal_count);
    for (int f = 0; f < EDF_FILE_FIELDS; f++)
        put_field(whole.fields[f], FILE_WIDTHS[f], stream);
    for (int f = 0; f < EDF_SIGNAL_FIELDS; f++)
        for (const edf_signal *signal = file->signals; signal < file->signals + file->signal_count;
             signal++)
            put_field(f == EDF_SAMPLES ? keep_text("%" PRId64, signal->samples) : signal->fields[f],
                      SIGNAL_WIDTHS[f], stream);
}
