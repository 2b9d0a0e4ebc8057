// A noisy tensor's rank from the directions of its HOEVD that stand out.
#pragma once

#include "decomp/symmetric_cp/candidates.h"

pd_sequence pd_strengths_of(const pd_symmetric_problem *problem);

// For strengths that have a clear gap.
polyad_status pd_choose_by_directions(pd_symmetric_problem *problem, pd_sequence strengths,
                                      pd_rank_decision *decision);

// For those that have none. It may leave the rank undecided.
polyad_status pd_try_last_directions(pd_symmetric_problem *problem, pd_rank_decision *decision);
