// The search for the best PARAFAC2 model.
#pragma once

#include "decomp/cp/constraints.h"
#include "decomp/cp/search.h"
#include "decomp/parafac2/slices.h"

#include <polyad/decomp/parafac2.h>

// `best` has its terms allocated, and no starts yet. `precision` is the epsilon of the caller's
// type.
polyad_status pd_parafac2_search(const pd_slices *slices, pd_constraints constraints,
                                 const polyad_parafac2_options *options, double precision,
                                 const pd_monitor *monitor, pd_cp_fit *best);
