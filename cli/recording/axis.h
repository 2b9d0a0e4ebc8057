// What a file says of the places along a mode of its array, such as wavelengths or times.
#pragma once

#include "cli/recording/recording.h"

typedef struct {
    const char *name;
    const double *places; // they rise or fall throughout; NULL if the file has none
} array_axis;

// Empty unless the values are real and finite, and rise or fall throughout.
array_axis axis_of(const char *name, const polyad_tensor *values);

// Of so many first samples: the file's time channel, or else seconds if there is a rate.
polyad_status axis_of_samples(const recording *data, int64_t count, array_axis *axis);

// Their names, where all are numbers.
array_axis axis_of_channels(const recording *data);
