// The search for a CP model where gaps, weights, constraints or a start keep it from the core.
#pragma once

#include "decomp/cp/constraints.h"
#include "decomp/cp/search.h"
#include "decomp/observed.h"

// `best` has its terms allocated, and no starts yet.
polyad_status pd_search_by_sweeps(const pd_observed *data, pd_constraints constraints,
                                  const polyad_cp_options *options, const pd_monitor *monitor,
                                  pd_cp_fit *best);
