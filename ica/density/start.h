// Fitted densities hold on to a false optimum, so the search needs a start that has left those
// behind.
#pragma once

#include "ica/separation/contrast.h"

// Turns the run's rotation, and gives rough kurtoses.
polyad_status pd_start_for_densities(pd_contrast_run *run);

// Flexible densities can also be drawn to fine structure that belongs to no source: the lattice of
// coarsely quantized channels, or the few joint values of periodic signals. If the run has ended
// where both of the start's smooth contrasts are clearly lower, and the opening had converged, this
// takes it back.
polyad_status pd_return_if_astray(pd_contrast_run *run, const polyad_tensor *start,
                                  polyad_convergence opening);
