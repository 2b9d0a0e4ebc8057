// Signs that a tensor's weak directions hold terms, and not noise.
#pragma once

#include "decomp/symmetric_cp/candidates.h"

// Raises the rank to a later gap, of either flattening, if a fit there explains those directions.
polyad_status pd_try_further_terms(pd_symmetric_problem *problem, pd_rank_decision *decision);

// Whether the leading direction is one that many terms share, as positive vectors do their mean.
polyad_status pd_has_shared_direction(const pd_symmetric_problem *problem, bool *is_shared);
