// Brings a model into the units of the recording that it is applied to.
#pragma once

#include "cli/recording/derived.h"

// `data` has the model's channels, and `units` lists the model's, or is NULL. A `scale` other than
// 0 is the user's word on their ratio. With neither, samples of a wholly other size are refused.
polyad_status adapt_units(const recording *data, const json_t *units, double scale,
                          polyad_ica *model);
