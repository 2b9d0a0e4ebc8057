// A saved model and the recording that it is to work on.
#pragma once

#include "cli/commands/request.h"

typedef struct {
    polyad_ica *model; // in the recording's units
    recording data;
    index_list matched; // the model's channels in `data`
    recording used;     // these alone
} pairing;

option_spec scale_option(double *scale);

// `scale` is as for polyad_ica_convert.
polyad_status pairing_open(const request *job, double scale, pairing *pair);

// The same for a recording that has been read.
polyad_status pairing_of(const request *job, const recording *data, double scale, pairing *pair);

// Judges the size of the samples once, and not again for each of their blocks.
polyad_status pairing_check(const pairing *pair, index_list removed);
