// Samples of named channels. A recording is a file's content, or is computed from another one as
// its samples are asked for. All that it points to is kept until the command ends.
#pragma once

#include "cli/run/text.h"

#include <polyad/ica.h>

typedef enum {
    CHANNEL_SIGNAL, // only these are ever mixed
    CHANNEL_TIME,   // these have no numbers, and a rate can stand for them
    CHANNEL_COUNTER,
    CHANNEL_STATUS,  // markers and class labels
    CHANNEL_READING, // of quality or a battery
    CHANNEL_MOTION,
    CHANNEL_DUMMY,
} channel_role;

typedef struct {
    const char *name, *unit; // one line of UTF-8 each; the unit may be empty
    double step;             // to which the values were rounded; 0 if unknown
    channel_role role;
    const char *reason;  // for any role but a signal's
    const char *heading; // the name with its unit, if a table had them so
    double position[3];  // to the right, the nose and the top; zeros if unknown
    double highpass;     // the cut-off in Hz of our filter, if it was applied
    const void *in_file; // its signal in an EDF file
    int64_t number;      // its place in an EEGLAB set or a BrainVision file, from 1
    int64_t in_model;    // its place in the recording's model, from 1; 0 if it has none
} channel;

typedef struct {
    double onset, duration; // in seconds, from the first sample
    const char *text;
} annotation;

typedef struct recording recording;
typedef struct file_format file_format;

// Fills a row-major block of the recording's type from the sample `first` on.
typedef polyad_status sample_filler(const recording *data, int64_t first,
                                    const polyad_tensor *block);

struct recording {
    polyad_type type;
    int64_t length, width; // samples and channels
    channel *channels;
    bool has_names;
    const char **names_for_model; // once signals are chosen
    double rate;                  // in Hz; 0 if unknown
    const recording *clock;       // the time channels of its file, if there are any
    int64_t timing_channel; // a step of over `longest_step` in it is a break, unless that is 0
    double longest_step;
    int64_t first_sample; // its place in the file
    int64_t epoch_length; // 0 unless all stretches are trials of one length
    int64_t break_count, break_room;
    int64_t *breaks;         // rising: the samples before which time jumps
    int run_count;           // of the files that follow one another in it, or 0
    const int64_t *run_ends; // counted like `first_sample`
    int64_t annotation_count, annotation_room;
    annotation *annotations;

    polyad_tensor samples; // empty unless they are in memory
    sample_filler *fill;
    void *state;
    int64_t widest; // of the recordings that it is computed from; 0 for a file's own

    // With these a writer carries over what else the file holds.
    const char *path;
    const file_format *format;
    const void *file;   // the format's own
    const char *extras; // what only its own format can hold, such as "comments"; or NULL
    bool is_whole;      // the channels are the file's
    bool is_cut;        // the samples are only some of the file's
    bool has_new_rate;  // which the file lacks, or has wrong
    int epochs_axis;    // where the file has a three-way array: EPOCHS_FIRST or EPOCHS_LAST
    bool is_transposed; // the file has a channel in each row
    bool is_sources;    // the channels have no scale of their own

    const polyad_ica *model; // that an EEGLAB set is to hold, or NULL
    const bool *is_removed;  // for each of its components
};

// `block` is row-major, and has the recording's type and width.
polyad_status recording_fill(const recording *data, int64_t first, const polyad_tensor *block);

// A view of a matrix in `room`, an owner that starts empty and grows to the most rows asked for.
polyad_status matrix_in_room(polyad_type type, int64_t rows, int64_t width, polyad_tensor *room,
                             polyad_tensor *view);

// A view of some samples: where they lie in memory, or else in such a room.
polyad_status recording_view(const recording *data, int64_t first, int64_t count,
                             polyad_tensor *room, polyad_tensor *view);

// Brings the samples into memory, unless they would take more than so many megabytes.
polyad_status recording_hold(recording *data, double megabytes);

// Whether it is long and on disk, and its values are so coarse that float32 holds them.
bool suits_single(const recording *data);

// Like recording_hold, but in float32 and in `room`, an owner that starts empty.
polyad_status recording_hold_single(recording *data, double megabytes, polyad_tensor *room);

// The recording must outlive its source.
polyad_source recording_source(const recording *data);

// Of real samples in memory.
static inline double value_at(const polyad_tensor *samples, int64_t sample, int64_t column) {
    const int64_t at = sample * samples->stride[0] + column * samples->stride[1];
    return samples->type == POLYAD_F32 ? ((float *)samples->data)[at]
                                       : ((double *)samples->data)[at];
}

// The stretch between two breaks in which a sample lies.
void recording_stretch(const recording *data, int64_t sample, int64_t *start, int64_t *end);

// Goes through the samples in row-major blocks of float64, or complex128:
//     AUTO(block_walk) walk = {data};
//     while (block_walk_next(&walk)) ...
//     return walk.status;
typedef struct {
    const recording *data;
    int64_t multiple; // of which the rows of each block but the last are one; 0 for any
    int64_t first, count;
    const double *values;
    polyad_status status;
    polyad_tensor room, converted;
} block_walk;

bool block_walk_next(block_walk *walk);
void block_walk_free(block_walk *walk);

// Fails with the place of the first sample that is NaN or infinite, if there is one.
polyad_status recording_check_finite(const recording *data);

// For a failure on these samples: names a bad one as the user counts them, and the file.
polyad_status about_samples(const recording *data, polyad_status status);

// The names of all channels but those of time.
json_t *json_channels(const recording *data);

// The unit of each channel.
const char **recording_units(const recording *data);

// Of the finite values; for complex samples, of their real parts.
typedef struct {
    double low, high, mean, deviation;
    int64_t missing;
} channel_range;

polyad_status recording_ranges(const recording *data, channel_range **ranges);

static inline bool is_complex_type(polyad_type type) {
    return type == POLYAD_C64 || type == POLYAD_C128;
}

// The real numbers in one entry, and the type of the same kind in double precision.
static inline int64_t parts_of(polyad_type type) {
    return is_complex_type(type) ? 2 : 1;
}

static inline polyad_type double_type(polyad_type type) {
    return is_complex_type(type) ? POLYAD_C128 : POLYAD_F64;
}

// A view of consecutive indices, which must lie within x.
static inline polyad_tensor range_of(const polyad_tensor *x, int mode, int64_t first,
                                     int64_t count) {
    polyad_tensor view = {0};
    polyad_slice(x, mode, first, count, 1, &view);
    return view;
}

static inline polyad_tensor transposed(const polyad_tensor *matrix) {
    polyad_tensor view = {0};
    polyad_permute(matrix, (int[]){1, 0}, &view);
    return view;
}
