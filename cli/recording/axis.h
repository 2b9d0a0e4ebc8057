// What a file says of the places along a mode of its array, such as wavelengths or times.
#pragma once

#include "cli/recording/recording.h"

typedef struct {
    const char *name;
    const double *places;  // they rise or fall throughout; NULL if the file has none
    const channel *labels; // whose names are those of the places, or NULL
} array_axis;

// Empty unless the values are real and finite, and rise or fall throughout.
array_axis axis_of(const char *name, const polyad_tensor *values);

// Of so many first samples: the file's time channel, or else seconds if there is a rate.
polyad_status axis_of_samples(const recording *data, int64_t count, array_axis *axis);

// With places too, where all names are numbers in order.
array_axis axis_of_labels(const char *name, int64_t count, const channel *labels);

// For each mode, its name and its places or labels; or null.
json_t *json_axes(const polyad_tensor *x, const array_axis *axes);
