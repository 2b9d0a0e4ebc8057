// About as many vectors as dimensions are often nearly dependent, and their last directions then
// look like noise. But no fit with entries to spare leaves far less than a direction of noise. In a
// sample cumulant it can, by the size of the samples' noise, which is far above that direction's
// strength s. So the error must be below both s / 10 and 3 s^2.
#include "decomp/symmetric_cp/closer_fit.h"

#include "decomp/symmetric_cp/rank.h"

#include <math.h>

enum {
    MOST_WEAK = 2,    // directions
    SPARE_ENTRIES = 3 // beyond the parameters
};

static const double LEAST_CHANCE = 1e-4;

// Of n random vectors, k directions are q times the next with a chance of about q^(k^2).
static bool may_be_weak_by_chance(const double *strengths, int64_t n, int64_t rank) {
    const int64_t weak = n - rank;
    if (weak <= 0 || weak > MOST_WEAK || rank == 0)
        return weak == 0;
    return pow(strengths[rank] / strengths[rank - 1], (double)(weak * weak)) > LEAST_CHANCE;
}

polyad_status pd_try_closer_fit(pd_symmetric_problem *problem, pd_rank_decision *decision) {
    const polyad_symmetric *a = &problem->core.tensor;
    const int64_t n = a->dimension;
    const int64_t rank = pd_fit_terms(&decision->found);
    const double weakest = problem->strengths[n - 1];
    pd_rank_range range = {.first = pd_max(n, rank + !decision->is_doubtful),
                           .last = (a->entries.extent[0] - SPARE_ENTRIES) / n,
                           .enough = weakest * fmin(0.1, 3 * weakest),
                           .cycles = PD_QUICK_CYCLES};
    const double settled = decision->is_doubtful ? problem->exact : range.enough;
    if (!may_be_weak_by_chance(problem->strengths, n, rank) ||
        pd_fit_ends_search(&decision->found, settled))
        return POLYAD_OK;
    while (range.first < problem->flattening.count &&
           pd_flattening_tail(&problem->flattening, range.first) > range.enough)
        range.first++;
    pd_symmetric_fit closer = {0};
    PD_TRY(pd_raise_rank(problem, range, &closer));
    if (pd_cp_was_cancelled(&closer.fit))
        decision->found = closer;
    if (pd_cp_was_cancelled(&closer.fit) || !pd_fit_ends_search(&closer, range.enough))
        return POLYAD_OK;
    pd_candidates ranks;
    pd_rank_decision higher = {0};
    pd_sequence errors;
    PD_TRY(pd_list_candidates(problem, pd_fit_terms(&closer), &ranks));
    ranks.highest = pd_min(ranks.highest, range.last);
    ranks.fits[ranks.lowest] = closer;
    PD_TRY(pd_try_gaps(&ranks, pd_spectrum_of(problem), 1, POLYAD_RANK_BY_GAP, &higher));
    PD_TRY(pd_take_errors(&ranks, &higher, &errors));
    PD_TRY(pd_try_gaps(&ranks, errors, 1, POLYAD_RANK_BY_FALL, &higher));
    if (pd_is_decided(&higher))
        *decision = higher;
    else
        decision->is_doubtful = true;
    return POLYAD_OK;
}
