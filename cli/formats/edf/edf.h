// EDF, EDF+ and BDF: a header of text fields, then records, in each of which every signal has its
// run of 16-bit or 24-bit integers.
#pragma once

#include "cli/formats/formats.h"

typedef enum {
    EDF_VERSION,
    EDF_PATIENT,
    EDF_RECORDING,
    EDF_DATE,
    EDF_TIME,
    EDF_HEADER_BYTES,
    EDF_VARIANT,
    EDF_RECORDS,
    EDF_DURATION,
    EDF_SIGNALS,
    EDF_FILE_FIELDS
} edf_file_field;

typedef enum {
    EDF_LABEL,
    EDF_TRANSDUCER,
    EDF_UNIT,
    EDF_PHYSICAL_LOW,
    EDF_PHYSICAL_HIGH,
    EDF_DIGITAL_LOW,
    EDF_DIGITAL_HIGH,
    EDF_PREFILTER,
    EDF_SAMPLES,
    EDF_RESERVED,
    EDF_SIGNAL_FIELDS
} edf_signal_field;

enum {
    EDF_BLOCK = 256, // of the header, for the file and for each signal
    EDF_NUMBER_WIDTH = 8,
    EDF_MOST_SIGNALS = 9999,
    EDF_LARGEST_COUNT = 99999999
};

typedef struct {
    const char *fields[EDF_SIGNAL_FIELDS]; // as in the file, but for the blanks at their ends
    int64_t samples, position;             // in a record; the position is in bytes
    double gain, offset;                   // a value is its integer times the one, plus the other
    bool is_annotations, is_dummy;
} edf_signal;

typedef struct {
    FILE *stream;
    const char *fields[EDF_FILE_FIELDS];
    int sample_bytes;
    int64_t signal_count, records, record_bytes;
    double duration;         // of a record, in seconds; 0 if unknown
    int64_t channel_samples; // in a record, of the signals that are the recording's channels
    edf_signal *signals;
} edf_file;

// header.c
polyad_status edf_read_header(const char *path, edf_file *file);
void edf_write_header(const edf_file *file, FILE *stream);
polyad_status edf_calibrate(edf_signal *signal); // from its fields
// Recorders write UTF-8 or Latin-1, in the header and in annotations alike.
const char *edf_text(const char *text, size_t size);
bool edf_may_have_gaps(const edf_file *file);
polyad_status edf_read_records(const edf_file *file, int64_t first, int64_t count, void *bytes);

// annotations.c: these also say where time jumps between records.
polyad_status edf_read_annotations(const edf_file *file, recording *data);
// The bytes of one of a new file's records; `bytes` may be NULL to ask for their number.
int64_t edf_print_annotations(const recording *data, const edf_file *file, int64_t record,
                              char *bytes);

// range.c: the shortest spelling of a number in a field, rounded in the direction of this sign.
// It is NULL if nothing fits.
const char *edf_number(double value, int direction);

// A signal's values, and whether its present calibration holds them all exactly.
typedef struct {
    double low, high;
    bool is_exact;
} edf_range;

void edf_measure(const edf_signal *signal, const double *values, edf_range *range);
polyad_status edf_fit_range(edf_range range, int sample_bytes, edf_signal *signal);

// layout.c: where each signal of a new file gets its values.
typedef struct {
    int64_t column;           // of the recording, or -1
    const edf_signal *copied; // from the input; annotations that have none are printed anew
    bool is_masked;           // to 16 bits
} edf_signal_source;

typedef struct {
    edf_file file;
    edf_signal_source *sources;
} edf_layout;

// It may add annotations to the recording, and takes away its file if the records are new.
// Signals from other formats get no calibration yet.
polyad_status edf_lay_out(recording *data, int sample_bytes, edf_layout *layout);

format_writer edf_write;

static inline int64_t edf_record_position(const edf_file *file, int64_t record) {
    return (file->signal_count + 1) * EDF_BLOCK + record * file->record_bytes;
}

static inline int32_t edf_integer(const unsigned char *bytes, int sample_bytes) {
    return sample_bytes == 2 ? (int16_t)(bytes[0] | bytes[1] << 8)
                             : bytes[0] | bytes[1] << 8 | 65536 * (int8_t)bytes[2];
}
