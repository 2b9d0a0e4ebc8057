// A second look at a rank that was chosen by the tensor's directions.
#pragma once

#include "decomp/symmetric_cp/candidates.h"

// Raises the rank, or doubts it, if more terms show that the weakest direction is not noise.
polyad_status pd_try_closer_fit(pd_symmetric_problem *problem, pd_rank_decision *decision);
