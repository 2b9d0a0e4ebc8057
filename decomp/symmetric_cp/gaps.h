// Where a falling sequence of values drops to its noise.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const double *values; // only their magnitudes count
    int64_t count;
    bool is_smooth;    // as fitted errors are, of which noise lets none fall far
    bool ends_loosely; // as a square random matrix's singular values do, with wide gaps
} pd_sequence;

// The drop after the first `kept` values, in units of the least that chance would not explain. The
// measure of chance is how fast the following values fall: hardly at all for white noise, and by
// some tens of percent each for the error of a sample cumulant.
double pd_gap_strength(pd_sequence sequence, int64_t kept);

// The norm of the noise in a square matrix whose values these are, from those after the first
// `kept`.
double pd_noise_after(pd_sequence sequence, int64_t kept);

// The last of `lowest` to `highest` whose strength is 1 or more, or else 0.
int64_t pd_last_clear_gap(pd_sequence sequence, int64_t lowest, int64_t highest);
