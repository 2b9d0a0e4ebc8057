// Several runs with the same channels, as one recording.
#pragma once

#include "cli/recording/derived.h"

// One after another, with a break between them, in the first one's order of channels and units.
// Channels of time are left out.
polyad_status recording_of_runs(int count, const recording *runs, recording *data);
