// A file as samples of named channels.
#pragma once

#include "cli/formats/table.h"

// 0 lets the reader decide; the others follow the order of the choices in the help.
enum {
    SAMPLES_IN_ROWS = 1,
    SAMPLES_IN_COLUMNS
};
enum {
    TIME_COLUMN_YES = 1,
    TIME_COLUMN_NO
};

typedef struct {
    int samples_axis, time_column;
    table_options table;
    double megabytes; // a larger .npy file stays on disk
} recording_options;

typedef struct {
    polyad_tensor samples; // samples x channels; only the first ones if there is a `file`
    int64_t length, channels;
    polyad_npy_file *file;
    bool is_transposed;    // in that file
    int64_t first_channel; // after its time columns
    char **names;
    double *rounding_steps; // 0 where the file does not show one
    double interval;        // between samples; 0 if unknown
    json_t *assumptions;    // sentences on what the reader decided for itself
} recording;

// Free the recording even if this fails.
polyad_status recording_read(const char *path, const recording_options *options, recording *data);
void recording_free(recording *data);

// A consecutive part of a recording, which must outlive its source.
typedef struct {
    const recording *data;
    int64_t first, length;
} recording_part;

polyad_source recording_source(recording_part *part);

// Fills a block with the samples from `first` on.
polyad_status recording_fill(const recording *data, int64_t first, const polyad_tensor *block);
