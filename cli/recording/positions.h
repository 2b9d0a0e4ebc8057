// Where a recording's electrodes are.
#pragma once

#include "cli/recording/recording.h"

// From the angles in degrees: from the vertex, and clockwise from the nose.
void place_by_angles(double from_vertex, double from_nose, channel *about);

// Whether any channel has one of its own.
bool has_positions(const recording *data);

// channels x 3, as the library takes them: the channels' own, or if none has one, by their names.
polyad_status recording_positions(const recording *data, polyad_tensor *positions);

const char **recording_names(const recording *data);
