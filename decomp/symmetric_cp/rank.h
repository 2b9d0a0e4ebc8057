// Fits whose rank goes up or down until their error is small enough.
#pragma once

#include "decomp/symmetric_cp/fit.h"

#define PD_QUICK_CYCLES 5e7 // for a search that the spectrum gives little hope

typedef struct {
    int64_t first, last;
    double enough;
    double cycles;          // that it may take
    int64_t starts;         // at each rank; 0 for a few
    pd_symmetric_fit *fits; // by rank, to be filled; with NULL the rank rises in growing strides
} pd_rank_range;

// Leaves the lowest rank that is found to meet the error, or else the last that was tried, if any.
polyad_status pd_raise_rank(pd_symmetric_problem *problem, pd_rank_range range,
                            pd_symmetric_fit *found);

// The same for an exact fit. It goes over the ranks again, with more starts, while it has none or
// one with terms to spare.
polyad_status pd_find_exact_rank(pd_symmetric_problem *problem, pd_rank_range range,
                                 pd_symmetric_fit *found);

// Looks for an exact fit at the flattening's own rank, if its span can give one.
polyad_status pd_try_spanned_rank(pd_symmetric_problem *problem, pd_symmetric_fit *found);

// The best fit of this rank, or an exact one of a lower rank. `start` may be NULL.
polyad_status pd_fit_given_rank(pd_symmetric_problem *problem, int64_t rank, const pd_terms *start,
                                pd_symmetric_fit *found);

// The lowest rank, up to `highest`, that leaves no more than this error.
polyad_status pd_fit_to_error(pd_symmetric_problem *problem, double error, int64_t highest,
                              pd_symmetric_fit *found);

// Whether other terms of this rank make the same tensor.
polyad_status pd_fit_is_ambiguous(const pd_symmetric_problem *problem,
                                  const pd_symmetric_fit *found, bool *is_ambiguous);
