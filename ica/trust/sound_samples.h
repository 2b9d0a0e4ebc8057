// A named method is fitted to padding and bursts too. What they did to it shows on the others.
#pragma once

#include "tensor/base/memory.h"

#include <polyad/ica.h>

// Leaves both out of the source. `model`, a copy that owns nothing, gets the count and the mean of
// the rest, and components that have their former power there. The scope owns all that is new.
polyad_status pd_keep_sound_samples(pd_scope *scope, polyad_source *source, polyad_ica *model);
