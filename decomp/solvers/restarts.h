// Keeps track of the best of a solver's starts.
#pragma once

#include <polyad/decomp/iteration.h>

// It starts as zeros.
typedef struct {
    double loss;
    int64_t starts_at_best;
    polyad_convergence convergence; // of the best start, but cancelled if any was
} pd_restarts;

// Says whether this start is the new best. Losses within `slack` tie, and the earlier start stays.
static inline bool pd_restarts_record(pd_restarts *restarts, double loss, double slack,
                                      polyad_convergence convergence) {
    const bool wins = restarts->starts_at_best == 0 || loss < restarts->loss - slack;
    if (wins)
        *restarts = (pd_restarts){.loss = loss, .starts_at_best = 0, .convergence = convergence};
    restarts->starts_at_best += wins || loss <= restarts->loss + slack;
    if (convergence.stop == POLYAD_CANCELLED)
        restarts->convergence.stop = POLYAD_CANCELLED;
    return wins;
}

// Whether another start is worth it: none was cancelled, and none has a loss of `enough` or less.
static inline bool pd_restarts_continue(const pd_restarts *restarts, double enough) {
    return restarts->starts_at_best == 0 ||
           (restarts->convergence.stop != POLYAD_CANCELLED && restarts->loss > enough);
}
