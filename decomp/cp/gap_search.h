// The search for a CP model of a tensor with missing entries.
#pragma once

#include "decomp/cp/search.h"
#include "decomp/observed.h"

#include <polyad/decomp/cp.h>

// `best` has its terms allocated, and no starts yet.
polyad_status pd_search_with_gaps(const pd_observed *data, const polyad_cp_options *options,
                                  const pd_monitor *monitor, pd_cp_fit *best);
