// What there is to see of each source, in a size that does not grow with the recording.
#pragma once

#include "cli/recording/recording.h"

enum {
    ENVELOPE_SLOTS = 270,
    HISTOGRAM_BINS = 49,
    HISTOGRAM_REACH = 8 // in deviations; the outer bins take all beyond
};

// Of complex sources, the real parts.
typedef struct {
    double lows[ENVELOPE_SLOTS], highs[ENVELOPE_SLOTS];
    double histogram[HISTOGRAM_BINS];
    double *spectrum;      // in decibels, from 0 to half the rate
    double *excerpt;       // around the largest value
    int64_t excerpt_start; // in samples
} source_profile;

typedef struct {
    int64_t count, slots, frequencies, excerpt_length;
    source_profile *sources;
} profiles;

// For the first `count` sources.
polyad_status profiles_make(const recording *sources, int64_t count, profiles *made);
