// The directions that samples span, measured against their rounding noise.
#pragma once

#include "tensor/samples/channel_stats.h"

#include <polyad/ica.h>

// All is in the units of the standard view.
typedef struct {
    pd_channel_stats stats;
    pd_spike spike;
    double *deviation, *typical_deviation; // of each channel, like the next
    double *noise, *arithmetic_noise;      // the latter leaves out the rounding steps
    int64_t varying;                       // the channels that are not constant
    int64_t spanned;                       // as many, unless the samples are too few to span them
    // The principal directions of samples / noise, in columns. Of wide samples there are only those
    // above the noise or asked for.
    polyad_tensor directions;
    double *strengths; // the deviation along each that is spanned, falling
    int64_t rank;      // how many are more than rounding
    int64_t resolved;  // how many double precision can tell from nothing
} pd_spectrum;

// The scope owns the result.
polyad_status pd_spectrum_take(pd_scope *scope, const polyad_source *source,
                               const polyad_ica_options *options, pd_spectrum *spectrum);

static inline bool pd_is_wide(const pd_spectrum *spectrum) {
    return spectrum->spanned < spectrum->varying;
}

// Whether over 1% of a channel's variance lies outside the first `kept` directions.
bool pd_loses_signal(const pd_spectrum *spectrum, int64_t kept, int64_t channel);

// Fills the rows with the filters that give the spectrum's directions, from `first` on, at unit
// variance.
polyad_status pd_principal_filters(const pd_spectrum *spectrum, int64_t first,
                                   const polyad_tensor *filters);

// Whether, in the channels' own units, the largest of these deviations is over `factor` times the
// least that is not 0.
bool pd_spread_exceeds(const pd_spectrum *spectrum, const double *deviations, double factor);
