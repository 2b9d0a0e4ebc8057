// The first pass over a source: what each channel holds.
#pragma once

#include "tensor/samples/pass.h"

typedef struct {
    int64_t samples;
    double *mean;       // of each real channel; exact for a constant one
    double *peak;       // the largest distance from the mean; 0 for a constant channel
    double *scale;      // a power of two that brings the peak near 1
    bool *needs_double; // some value is not exact in float32
} pd_channel_stats;

// The power of two that brings a magnitude near 1.
double pd_scale_for(double magnitude);

// The scope owns the arrays. Refuses a source with no samples, or one that is not finite.
polyad_status pd_channel_stats_take(pd_scope *scope, const polyad_source *source,
                                    pd_channel_stats *stats);

// The centred samples times `scale`, whose powers neither overflow nor underflow.
static inline pd_sample_view pd_standard_view(const polyad_source *source,
                                              const pd_channel_stats *stats) {
    return (pd_sample_view){.source = source,
                            .centre = stats->mean,
                            .scale = stats->scale,
                            .expected_samples = stats->samples};
}

// The sample that lies farthest out, in typical deviations; the sample is -1 if none stands out.
typedef struct {
    int64_t sample, channel;
    double deviations;
} pd_spike;

// Turns each channel's deviation in the standard view into one that spikes do not raise.
// That costs further passes only if a few samples carry much of a channel's variance.
polyad_status pd_discount_spikes(const polyad_source *source, const pd_channel_stats *stats,
                                 double *deviation, pd_spike *spike);
