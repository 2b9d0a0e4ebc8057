// Fitted densities hold on to a false optimum, so the search needs a start that has left those
// behind.
#pragma once

#include "ica/separation/contrast.h"

// Turns the run's rotation.
polyad_status pd_start_for_densities(pd_contrast_run *run);
