// BrainVision Core Data Format 1.0: a header (.vhdr) that names a file of markers (.vmrk) and one
// of samples (.eeg).
#pragma once

#include "cli/formats/formats.h"

typedef struct {
    const char *section, *key, *value;
} vision_entry;

// A header or a marker file, as UTF-8.
typedef struct {
    const char *codepage;
    int64_t count;
    vision_entry *entries;
    const char *comment; // the free lines after [Comment], or NULL
} vision_text;

typedef struct {
    const char *reference;
    double resolution;
} vision_channel;

// What an annotation cannot hold of a marker.
typedef struct {
    const char *text; // the annotation's own, by which it is found again
    const char *channel, *date;
} vision_marker;

typedef struct {
    vision_text header;
    vision_channel *channels;
    const char *date; // of the first sample; empty if unknown
    int64_t marker_count;
    vision_marker *markers;

    const char *samples_path;
    FILE *samples;
    int sample_bytes;
    bool is_float, is_unsigned, is_big_endian, is_vectorized;
} vision_file;

// text.c. `kind` is "Header" or "Marker", and `codepage` holds for a file that states none.
polyad_status vision_read_text(const char *path, const char *kind, const char *codepage,
                               vision_text *text);
// Empty if the key is missing.
const char *vision_value(const vision_text *text, const char *section, const char *key);
// The number in a key such as "Ch12", if the entry is in this section; otherwise -1.
int64_t vision_entry_number(const vision_entry *entry, const char *section, const char *prefix);
// Splits a value at its commas. Missing fields are empty.
void vision_fields(const char *value, int count, const char **fields);
const char *vision_escaped(const char *field);
// NaN unless the whole text is a finite number.
double vision_number(const char *text);
// The path with another extension.
const char *vision_beside(const char *path, const char *extension);

// markers.c
polyad_status vision_read_markers(const char *path, vision_file *file, recording *data);
void vision_print_markers(const recording *data, FILE *stream);

// samples.c
polyad_status vision_open_samples(const char *path, vision_file *file, recording *data);

// write.c
format_writer vision_write;
