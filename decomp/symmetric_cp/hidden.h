// Terms of a stored tensor that the error of stronger ones hides, as in a sample cumulant.
#pragma once

#include "decomp/symmetric_cp/candidates.h"

// Checks an estimated rank, and may replace its terms or doubt it.
polyad_status pd_reveal_terms(pd_symmetric_problem *problem, pd_rank_decision *decision);
