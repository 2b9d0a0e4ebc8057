// Planted symmetric CP models, and their fits.
#pragma once

#include "tests/support/support.h"

// Scales the real vectors to unit length, and gives them weights of either sign and of magnitude 1
// to 2.
polyad_cp_model planted_powers(int order, const polyad_tensor *vectors);
polyad_symmetric *tensor_of(const polyad_cp_model *model);
polyad_cp_model *symmetric_fit(const polyad_symmetric *a, int64_t rank,
                               polyad_symmetric_cp_options options);
// The relative error of a model, entry by entry.
double error_of(const polyad_cp_model *model, const polyad_symmetric *a);
