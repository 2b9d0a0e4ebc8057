// Weighing the channels for a reduction, so that no type of sensor is lost for its small numbers.
#pragma once

#include "ica/whitening/result.h"

// Gives the factor from each channel's standard view to the units of the reduction, and sets the
// whitening's `standardized` and `sensor_types`.
polyad_status pd_weigh_channels(const polyad_ica_options *options, pd_whitening *whitening,
                                double *weights);
