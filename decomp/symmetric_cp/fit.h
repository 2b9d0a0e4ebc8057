// Symmetric CP at one rank.
#pragma once

#include "decomp/symmetric_cp/problem.h"

typedef struct {
    pd_cp_fit fit;          // in the core's coordinates
    bool may_be_exact;      // no bound shows that an error is unavoidable
    bool is_determined;     // the flattening has a clear gap here, so its span gives the terms
    polyad_tensor spectrum; // the values of that flattening
} pd_symmetric_fit;

typedef struct {
    double enough;         // an error that ends the search; at least the problem's exact one
    const pd_terms *start; // vectors to try first, of any number; or NULL
    int64_t most_starts;   // 0 for as many as the default policy or the caller's options ask
    int64_t most_steps;    // of each start; 0 for the monitor's
    double most_cycles;    // 0 for PD_SEARCH_CYCLES
} pd_fit_request;

static inline int64_t pd_fit_terms(const pd_symmetric_fit *found) {
    return pd_terms_rank(&found->fit.terms);
}

// Whether there is a fit, and it is good enough or was cancelled.
static inline bool pd_fit_ends_search(const pd_symmetric_fit *found, double enough) {
    return found->fit.starts &&
           (found->fit.terms.error <= enough || pd_cp_was_cancelled(&found->fit));
}

// The best that the starts find. It is left as its trial ended.
polyad_status pd_fit_rank(pd_symmetric_problem *problem, int64_t rank, pd_fit_request request,
                          pd_symmetric_fit *found);

// Takes it on to the tolerance.
polyad_status pd_finish_fit(pd_symmetric_problem *problem, pd_symmetric_fit *found);
