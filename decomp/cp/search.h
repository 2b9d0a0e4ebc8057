// The policy for restarts that dense and symmetric CP share: start again until the fit is good
// enough, or the best error has been met often enough, or the budget is spent.
#pragma once

#include "decomp/cp/gauss_newton.h"
#include "decomp/solvers/restarts.h"

// Work in processor cycles, as estimated from the sizes, so that results do not depend on the
// clock.
typedef struct {
    double spent, limit;
} pd_budget;

// What the restarts at one rank may take by default: about a second.
#define PD_SEARCH_CYCLES 4e9

// Sets the unit vectors of informed start number `index`. If it knows their weights too, it sets
// those and a guess of the error.
typedef polyad_status pd_starter(void *context, int64_t index, uint64_t seed, pd_terms *terms);

// Takes a start to a local minimum, as pd_gauss_newton does. The terms' error is infinite if they
// have no weights yet.
typedef polyad_status pd_improver(void *context, const pd_gauss_newton_options *options,
                                  pd_monitor *monitor, pd_terms *terms);

typedef struct {
    pd_terms terms;
    pd_restarts restarts; // its convergence is that of a trial, until pd_cp_finish
    int64_t starts;
    bool is_unconfirmed; // the search wanted its best error met again, and it never was
    bool is_certain;
} pd_cp_fit;

// Whether no other start can do better than these terms, which have converged.
typedef polyad_status pd_certifier(void *context, const pd_terms *terms, bool *is_certain);

typedef struct {
    const pd_cp_target *target;
    pd_monitor monitor; // each start begins with a copy
    double ridge;
    uint64_t seed;
    // The first `informed` starts come from `start`, and the later ones are random.
    pd_starter *start;
    void *context;
    int64_t informed;
    pd_improver *improve;  // with the same context; NULL for Gauss-Newton steps on the target
    pd_certifier *certify; // likewise, or NULL

    double enough;     // an error that ends the search
    int64_t agreement; // starts at the best error that end it; 0 for a fixed number of starts
    int64_t fewest_starts, most_starts; // the fewest are run whatever the budget
    pd_budget *budget;
} pd_cp_search;

// `best` has its terms allocated, and no starts yet or those of an earlier search.
polyad_status pd_cp_search_run(const pd_cp_search *search, pd_cp_fit *best);

// Takes the best start on to the monitor's tolerance, on the search's target.
polyad_status pd_cp_finish(const pd_cp_search *search, pd_cp_fit *best);

// Notes a best error that was met only once.
polyad_status pd_cp_note_search(const pd_cp_fit *fit, polyad_notes *notes);

static inline bool pd_cp_was_cancelled(const pd_cp_fit *fit) {
    return fit->restarts.convergence.stop == POLYAD_CANCELLED;
}
