// Terms that leave no gap, but lower the error more than white noise would let them.
#pragma once

#include "decomp/symmetric_cp/candidates.h"

// Adds them if they take most of the error, or the terms share a direction; or doubts the rank.
polyad_status pd_add_weak_terms(const pd_candidates *ranks, bool is_shared,
                                pd_rank_decision *decision);
