// How far each channel ranges within short windows of samples, which offsets and drift hardly move.
#pragma once

#include "tensor/samples/pass.h"

enum {
    PD_WINDOW = 32
};

// Each channel's highest real part less its lowest. `ranges` has room for twice the channels.
void pd_window_ranges(const polyad_tensor *window, double *ranges);

// The columns of a channels x 5 matrix.
enum {
    PD_SCALE_DEVIATION,
    PD_SCALE_NARROWEST, // of its windows' ranges; flat ones count nowhere
    PD_SCALE_WIDEST,
    PD_SCALE_QUIET, // how many windows range over less than `quiet` deviations
    PD_SCALE_LOUD,  // and over more than `loud`
    PD_SCALE_COLUMNS
};

// Fills all columns of that row-major float64 matrix but the first, which it reads. Samples that
// are left out count too, if they are finite.
polyad_status pd_survey_windows(const polyad_source *source, double quiet, double loud,
                                const polyad_tensor *scales);
