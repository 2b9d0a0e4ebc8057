// How well the components come back when the fit is repeated on two halves of the samples.
#pragma once

#include <polyad/ica.h>

#define PD_LEAST_STABILITY 0.9

// One for each component; 0 where a half allows no fit.
polyad_status pd_take_stability(const polyad_ica *model, const polyad_source *source,
                                double *stability);
