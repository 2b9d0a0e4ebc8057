// On a scalp each source is strongest at a few sensors. The likelihood of such a recording has many
// maxima of nearly equal value, and one that is reached from near the channels carries over best to
// samples that were not fitted.
#pragma once

#include "ica/separation/contrast.h"

// Turns the run's outputs towards the channels, if they stay far from Gaussian there.
polyad_status pd_lean_to_channels(pd_contrast_run *run);
