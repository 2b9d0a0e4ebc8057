// The directions that samples span, measured against their rounding noise.
#pragma once

#include "tensor/samples/channel_stats.h"

// All is in the units of the standard view.
typedef struct {
    pd_channel_stats stats;
    pd_spike spike;
    double *deviation, *typical_deviation, *noise; // of each channel
    int64_t varying;                               // the channels that are not constant
    polyad_tensor directions; // channels x varying: principal directions of samples / noise
    double *strengths;        // the deviation along each, falling
    int64_t rank;             // how many are stronger than the noise
    int64_t resolved;         // how many double precision can tell from nothing
} pd_spectrum;

// The scope owns the result.
polyad_status pd_spectrum_take(pd_scope *scope, const polyad_source *source,
                               const double *rounding_steps, pd_spectrum *spectrum);
