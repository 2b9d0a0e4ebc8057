// The ranks at which a noisy tensor's terms may end, each judged by a fit.
#pragma once

#include "decomp/symmetric_cp/fit.h"
#include "decomp/symmetric_cp/gaps.h"

// It starts as zeros.
typedef struct {
    pd_symmetric_fit found;
    polyad_rank_choice choice;
    bool is_doubtful;
    const double *errors; // of the vectors, if they are standardized; or NULL
} pd_rank_decision;

static inline bool pd_is_decided(const pd_rank_decision *decision) {
    return decision->choice != POLYAD_RANK_GIVEN || pd_cp_was_cancelled(&decision->found.fit);
}

typedef struct {
    pd_symmetric_problem *problem;
    int64_t lowest, highest;
    double clear;           // the strength of a gap that leaves no doubt
    int64_t starts;         // at each rank
    pd_symmetric_fit *fits; // by rank, as far as they are known
} pd_candidates;

// From `lowest` to the highest that is identifiable.
polyad_status pd_list_candidates(pd_symmetric_problem *problem, int64_t lowest,
                                 pd_candidates *ranks);

// The two sequences in which gaps are sought: the flattening's values, and the fitted errors.
pd_sequence pd_spectrum_of(const pd_symmetric_problem *problem);
polyad_status pd_take_errors(const pd_candidates *ranks, pd_rank_decision *decision,
                             pd_sequence *errors);

// Unless the rank is decided, takes the first gap of at least this strength whose fit is not
// degenerate. One in the flattening must also leave little more than the values below it.
polyad_status pd_try_gaps(const pd_candidates *ranks, pd_sequence sequence, double least,
                          polyad_rank_choice choice, pd_rank_decision *decision);
