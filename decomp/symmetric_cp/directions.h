// A noisy tensor's rank from the directions of its HOEVD that stand out.
#pragma once

#include "decomp/symmetric_cp/candidates.h"

pd_sequence pd_strengths_of(const pd_symmetric_problem *problem);

// Of the tensor within the directions after the first `gap`.
polyad_status pd_norm_after(const pd_symmetric_problem *problem, int64_t gap, double *norm);

// Whether the directions after a fit's hold clearly less than white noise as large as its error.
polyad_status pd_leaves_hollow_rest(const pd_symmetric_problem *problem,
                                    const pd_symmetric_fit *found, bool *is_hollow);

// For strengths that have a clear gap.
polyad_status pd_choose_by_directions(pd_symmetric_problem *problem, pd_sequence strengths,
                                      pd_rank_decision *decision);

// For those that have none. It may leave the rank undecided.
polyad_status pd_try_last_directions(pd_symmetric_problem *problem, pd_rank_decision *decision);
