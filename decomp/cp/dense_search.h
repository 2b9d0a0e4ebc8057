// The search for a CP model of a Tucker core.
#pragma once

#include "decomp/cp/als.h"

#include <polyad/decomp/cp.h>

// The core has order 3 or more, and the slices of each mode fall in norm. This sets the factors,
// the monitor's convergence, and the model's counts of starts, its note on them and its error
// relative to the core.
polyad_status pd_search_core(const polyad_tensor *core, const polyad_cp_options *options,
                             pd_monitor *monitor, const pd_factors *factors,
                             polyad_cp_model *found);
