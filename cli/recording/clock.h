// Columns that hold time: which they are, the rate that they give, and their gaps.
#pragma once

#include "cli/recording/recording.h"

// Gives the clocks among the samples in memory their role, and the recording its rate, with a note
// on each. With `is_first_time` the first column is one, whatever it holds.
void find_clocks(bool is_first_time, recording *data);

// Adds a break wherever the clock jumps.
polyad_status break_at_gaps(recording *data);

// Whether a column of samples in memory rises as a clock does.
bool runs_like_clock(const polyad_tensor *samples, int64_t column);
