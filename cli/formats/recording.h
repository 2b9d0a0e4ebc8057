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
} recording_options;

typedef struct {
    polyad_tensor samples; // samples x channels
    int64_t channels;
    char **names;
    double *rounding_steps; // 0 where the file does not show one
    double interval;        // between samples; 0 if unknown
    json_t *assumptions;    // sentences on what the reader decided for itself
} recording;

// Free the recording even if this fails.
polyad_status recording_read(const char *path, const recording_options *options, recording *data);
void recording_free(recording *data);
