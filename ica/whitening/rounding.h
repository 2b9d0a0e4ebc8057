// Directions that arithmetic in float32 leaves above the rounding noise.
#pragma once

#include "ica/whitening/spectrum.h"

// Lowers the spectrum's rank by those that show themselves to be such.
polyad_status pd_drop_arithmetic(const polyad_source *source, pd_spectrum *spectrum);

// If the channels sum to nothing, as under an average reference, turns the filters into the equal
// ones that ignore what all channels have in common. They then serve any other reference.
polyad_status pd_ignore_reference(const pd_spectrum *spectrum, const polyad_tensor *forward);
