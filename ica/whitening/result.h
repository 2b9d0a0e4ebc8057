// What prewhitening gives.
#pragma once

#include "ica/whitening/mdl.h"
#include "ica/whitening/spectrum.h"

#include <polyad/ica.h>

// z = forward x and x = backward z, for x in the units of the standard view.
typedef struct {
    polyad_tensor forward, backward;
} pd_whitener;

typedef struct pd_whitening {
    pd_spectrum spectrum;
    pd_whitener full;   // makes the samples white, in all directions that are kept
    pd_whitener signal; // makes their signal part white, in one direction for each component
    bool standardized;
    int64_t sensor_types; // that a reduction told apart; 0 if it did not look
    double noise_variance;
    bool counts_unasked; // the samples are too few for any count but that above their noise
    bool drops_floor;    // they are few enough that directions of noise would hide the sources
    bool follows_start;  // the count is that of the start's rows
    pd_count_basis count_basis;
    // Wide samples are whitened once and held, and `of_held` is the trivial whitening of those.
    polyad_source held;
    const struct pd_whitening *of_held;
} pd_whitening;
