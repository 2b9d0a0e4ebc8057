// Terms that leave no gap, but lower the error more than white noise would let them.
#pragma once

#include "decomp/symmetric_cp/candidates.h"

// Adds them one by one, and doubts the rank if they fade into the noise. Terms that share a
// direction are expected to.
polyad_status pd_add_weak_terms(const pd_candidates *ranks, bool is_shared,
                                pd_rank_decision *decision);
