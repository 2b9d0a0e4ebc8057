// Keeps track of the best of a solver's starts.
#pragma once

#include <polyad/decomp/iteration.h>

// It starts as zeros.
typedef struct {
    double loss;
    int64_t starts_at_best;
    polyad_convergence convergence; // of the best start, but cancelled if any was
} pd_contest;

// Says whether this start is the new best. Losses within `slack` tie, and the earlier start stays.
static inline bool pd_contest_enter(pd_contest *contest, double loss, double slack,
                                    polyad_convergence convergence) {
    const bool wins = contest->starts_at_best == 0 || loss < contest->loss - slack;
    if (wins)
        *contest = (pd_contest){loss, 0, convergence};
    contest->starts_at_best += wins || loss <= contest->loss + slack;
    if (convergence.stop == POLYAD_CANCELLED)
        contest->convergence.stop = POLYAD_CANCELLED;
    return wins;
}

// Whether another start is worth it: none was cancelled, and none has a loss of `enough` or less.
static inline bool pd_contest_is_open(const pd_contest *contest, double enough) {
    return contest->starts_at_best == 0 ||
           (contest->convergence.stop != POLYAD_CANCELLED && contest->loss > enough);
}
