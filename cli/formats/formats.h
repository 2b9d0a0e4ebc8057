// Reading and writing files in the format that their extension names.
#pragma once

#include "cli/recording/axis.h"
#include "cli/recording/derived.h"
#include "cli/run/files.h"

// In a choice 0 lets the reader decide; the others follow the order of the words in the help.
enum {
    SAMPLES_IN_ROWS = 1,
    SAMPLES_IN_COLUMNS
};
enum {
    EPOCHS_FIRST = 1,
    EPOCHS_LAST
};
enum {
    CHOSEN_YES = 1,
    CHOSEN_NO,
    HEADER_OF_WORDS // only for `header`: numbers are no headings, and words name no channels
};
enum {
    DECIMAL_POINT = 1,
    DECIMAL_COMMA
};

enum {
    MOST_CHANNELS = 1 << 16,
    MOST_TENSOR_ENTRIES = 1 << 30 // of one that the command makes from something smaller
};

typedef enum {
    AS_RECORDING,
    AS_ARRAY,  // as stored, where a file does not say what its axes are
    AS_EITHER, // a matrix is a recording, and all else an array
} read_purpose;

typedef struct {
    int samples_axis, epochs_axis, time_column, decimal_mark, header;
    const char *variable;
    const char *excluded; // the columns of an array that are left out
    const char *encoding; // of a table; NULL for UTF-8
    double rate;
    double megabytes; // 0 for the default
    read_purpose purpose;
} read_options;

// Several audio files become the channels of one recording, and any others its runs. An array that
// is no recording has no channels, and lies in `samples`.
polyad_status recording_read(int count, const char *const *paths, const read_options *options,
                             recording *data);
polyad_status array_read(const char *path, const read_options *options, polyad_tensor *view);
// `axes` starts empty, with room for every mode; or it is NULL.
polyad_status array_read_with_axes(const char *path, const read_options *options,
                                   polyad_tensor *view, array_axis *axes);
// An array beside the input, of which no column is time and nothing is noted.
polyad_status numbers_read(const char *path, polyad_tensor *view);

// The format that a path's extension names, or NULL.
const file_format *format_of(const char *path);
bool are_runs(int count, const char *const *paths);

// Refuses an output whose format is unknown, or cannot hold this recording, if one is given.
polyad_status check_output_format(const char *path, const recording *data);
polyad_status recording_write(const recording *data, const char *path);
polyad_status array_write(const polyad_tensor *x, const char *path);

// Samples that must be decoded or filtered at each pass are worth more memory than plain ones.
double memory_allowed(const read_options *options, bool is_plain);

// A reader leaves its file's name out of its messages, and may leave channels without names.
typedef polyad_status format_reader(const char *path, const read_options *options, recording *data);
typedef polyad_status format_writer(const recording *data, const char *path);
typedef polyad_status axes_reader(const recording *data, const polyad_tensor *x, array_axis *axes);

struct file_format {
    const char *name;
    const char *extensions; // each between spaces
    format_reader *read;
    axes_reader *read_axes; // or NULL
    format_writer *write;
    polyad_status (*write_array)(const polyad_tensor *x, const char *path);
    bool (*keeps_breaks)(const recording *data); // as epochs or trials; or NULL
    bool needs_rate;                             // which then stands for any time channel
    bool holds_complex, holds_names, holds_annotations, holds_positions;
};

extern const file_format NPY_FORMAT, TABLE_FORMAT, AUDIO_FORMAT, EDF_FORMAT, MAT_FORMAT,
    EEGLAB_FORMAT, BRAINVISION_FORMAT;
