// How each channel's values behave, as far as its role depends on that.
#pragma once

#include "cli/recording/derived.h"

enum {
    MANY_LEVELS = 64
};

typedef struct {
    int64_t steps;    // that were looked at
    int levels;       // distinct values, up to MANY_LEVELS
    double changes;   // the share of the steps that bring a new value
    bool is_whole;    // every value is an integer, to within its rounding step
    bool moves_once;  // changes come one or two at a time, not in runs
    bool is_balanced; // it has two values, x and -x, as a binary source does
    bool has_tails;   // of few levels, the lowest and the highest are rare, as in faint noise
    bool counts;      // nearly all steps go up by one amount, or it is a clock
} profile;

// Of real samples, for the channels that are signals so far; the others' stay zeros.
polyad_status recording_profiles(const recording *data, profile **profiles);
