// The rank of a symmetric tensor that comes with none.
#pragma once

#include "decomp/symmetric_cp/candidates.h"

// The lowest rank that fits exactly with fewer parameters than entries; or else the one at which
// the terms give way to noise.
polyad_status pd_estimate_rank(pd_symmetric_problem *problem, pd_rank_decision *decision);
