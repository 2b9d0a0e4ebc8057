// Makes a recording of a file's plain array: decides which axis is time, and which lines hold it.
#pragma once

#include "cli/formats/formats.h"

typedef struct {
    polyad_tensor values; // a view; of a matrix that stays on disk, only its first samples
    channel *lines[2];    // what is known of each row and of each column; either may be NULL
    int samples_axis;     // where the file itself settles it
    int epochs_axis;      // of a three-way array, whose other two axes are then rows and columns
    bool has_rate;        // in its file, so that it is a recording even with three axes
    bool has_stamps;      // a first column of timestamps is left out already, as text
} stored_array;

// Refuses a shape that cannot serve the purpose, and says whether it is to be a recording.
polyad_status check_stored_shape(const polyad_tensor *shape, const read_options *options,
                                 bool *is_recording);

bool has_samples_in_columns(const polyad_tensor *matrix, int samples_axis);

polyad_status recording_of_array(const stored_array *array, const read_options *options,
                                 recording *data);

void break_at_epochs(recording *data);

// Whether it came from a three-way array, and has whole epochs still.
bool stays_three_way(const recording *data);

// A view of all samples as a file has them: a matrix, or with `epochs_axis` a three-way array.
polyad_status stored_view(const recording *data, bool in_columns, int epochs_axis,
                          polyad_tensor *room, polyad_tensor *view);
