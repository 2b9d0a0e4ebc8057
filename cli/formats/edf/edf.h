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
    EDF_TEXT_WIDTH = 80,
    EDF_MOST_SIGNALS = 9999,
    EDF_LARGEST_COUNT = 99999999,
    EDF_END_OF_TEXT = 0x14,
    EDF_END_OF_ONSET = 0x15,
    EDF_OWN_LIST_BYTES = 80, // at most, for a record's time and the mark on its padding
    // The limits of EDFlib, through which many programs read.
    EDF_MOST_PORTABLE_SIGNALS = 640,
    EDF_LARGEST_RECORD = 10 << 20,
    EDF_TICKS = 10000000 // in a second
};

typedef struct {
    const char *fields[EDF_SIGNAL_FIELDS]; // in UTF-8, without blanks at their ends
    int64_t samples, position;             // in a record; the position is in bytes
    double gain, offset;                   // a value is its integer times the one, plus the other
    bool is_annotations, is_dummy;
    bool is_bits; // BioSemi's status, with the triggers in its low 16
} edf_signal;

typedef struct {
    FILE *stream;
    const char *fields[EDF_FILE_FIELDS];
    int sample_bytes;
    int64_t signal_count, records, record_bytes;
    double duration;         // of a record, in seconds; 0 if unknown
    int64_t channel_samples; // in a record, of the signals that are the recording's channels
    edf_signal *signals;

    double start;       // of the first record, in seconds after the header's time
    double *onsets;     // the same of all records, if there are gaps; or NULL
    bool is_plus;       // it has a signal for annotations
    bool is_irregular;  // strict readers would refuse those, or their times
    int64_t unreadable; // lists of annotations
    const char *encoding;
    name_list recoded; // the texts that were not UTF-8
    int64_t flattened; // and how many had control characters
} edf_file;

// header.c
polyad_status edf_read_header(const char *path, edf_file *file);
void edf_make_ascii(edf_signal *signal, name_list *changes);
void edf_write_header(const edf_file *file, FILE *stream);
polyad_status edf_range_ends(const edf_signal *signal, double ends[4]);
polyad_status edf_calibrate(edf_signal *signal); // from its fields
polyad_status edf_read_records(const edf_file *file, int64_t first, int64_t count, void *bytes);

// text.c: the file remembers for the notes what had to be recoded. `encoding` may be NULL.
polyad_status edf_take_encoding(const char *encoding, edf_file *file);
const char *edf_text(const char *text, size_t size, edf_file *file);
void edf_note_texts(const edf_file *file);
const char *edf_field(const char *text, size_t width, name_list *changes);

// identity.c: brings the start, the patient and the recording into the standard's form.
void edf_identify(double seconds_later, bool is_plus, edf_file *file, name_list *changes);

// annotations.c: these also say where time jumps between records.
polyad_status edf_read_annotations(edf_file *file, recording *data);
double edf_gap_before(const edf_file *file, int64_t record);

// What the records of a new file must hold.
typedef struct {
    int64_t unit,
        unit_bytes; // the fewest samples of the recording in which all rates come out even
    int64_t list_bytes, longest_list; // at most, of annotations
} edf_needs;

// records.c: sets the records' number, samples and duration.
polyad_status edf_choose_records(const recording *data, edf_needs needs, edf_file *file);

// lists.c
typedef struct {
    char *bytes;
    int64_t *starts; // of each record's share
    int64_t first_tick, record_ticks;
} edf_lists;

edf_needs edf_measure_lists(const recording *data);
// Gives the bytes that a record needs.
int64_t edf_print_lists(const recording *data, const edf_file *file, int64_t first_tick,
                        edf_lists *lists);
void edf_put_lists(const edf_lists *lists, int64_t record, unsigned char *bytes);

// range.c: the shortest spelling of a number in a field, rounded in the direction of this sign.
// It is NULL if nothing fits.
const char *edf_number(double value, int direction);

// A signal's values, and whether its present calibration holds them all exactly.
typedef struct {
    double low, high;
    bool is_exact;
    bool is_on_grid; // all are short decimals; it starts false where that does not matter
    int64_t grid;    // the greatest common divisor of their differences, in units of 1e-7
} edf_range;

void edf_measure(const edf_signal *signal, const double *values, edf_range *range);
polyad_status edf_fit_range(edf_range range, int sample_bytes, edf_signal *signal);

// layout.c: where each signal of a new file gets its values.
typedef struct {
    int64_t column;           // of the recording, or -1
    const edf_signal *copied; // from the input; annotations that have none are printed anew
    bool is_masked;           // to 16 bits
    bool must_be_exact;
} edf_signal_source;

typedef struct {
    edf_file file;
    edf_signal_source *sources;
    edf_lists lists;
} edf_layout;

// It may add annotations to the recording. Signals from other formats get no calibration yet.
polyad_status edf_lay_out(recording *data, int sample_bytes, edf_layout *layout);

format_writer edf_write;

static inline int64_t edf_record_position(const edf_file *file, int64_t record) {
    return (file->signal_count + 1) * EDF_BLOCK + record * file->record_bytes;
}

static inline int64_t edf_common_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static inline int32_t edf_integer(const unsigned char *bytes, int sample_bytes) {
    return sample_bytes == 2 ? (int16_t)(bytes[0] | bytes[1] << 8)
                             : bytes[0] | bytes[1] << 8 | 65536 * (int8_t)bytes[2];
}
