#include "decomp/symmetric_cp/estimate.h"

#include "decomp/symmetric_cp/balance.h"
#include "decomp/symmetric_cp/closer_fit.h"
#include "decomp/symmetric_cp/directions.h"
#include "decomp/symmetric_cp/further_terms.h"
#include "decomp/symmetric_cp/rank.h"
#include "decomp/symmetric_cp/weak_terms.h"

enum {
    MOST_ENTRIES_FOR_ANY_RANK = 35
};

static const double WEAK_GAP = 0.5;      // a strength
static const double LEAST_SPREAD = 0.03; // an error; the moment of one noisy point leaves less

static polyad_status look_for_exact(pd_symmetric_problem *problem, pd_rank_range range,
                                    pd_rank_decision *decision) {
    PD_TRY(pd_find_exact_rank(problem, range, &decision->found));
    if (pd_fit_ends_search(&decision->found, problem->exact))
        decision->choice = POLYAD_RANK_EXACT;
    return POLYAD_OK;
}

// From the best evidence to the poorest. A small tensor that shows no noise at all is fitted
// exactly, at whatever rank that takes.
static polyad_status choose_freely(const pd_candidates *ranks, pd_rank_decision *decision) {
    pd_symmetric_problem *problem = ranks->problem;
    const int64_t entries = problem->core.tensor.entries.extent[0];
    pd_sequence errors = {.count = 1};
    PD_TRY(pd_try_gaps(ranks, pd_spectrum_of(problem), 1, POLYAD_RANK_BY_GAP, decision));
    PD_TRY(pd_try_last_directions(problem, decision));
    PD_TRY(pd_take_errors(ranks, decision, &errors));
    PD_TRY(pd_try_gaps(ranks, errors, 1, POLYAD_RANK_BY_FALL, decision));
    PD_TRY(pd_try_gaps(ranks, pd_spectrum_of(problem), WEAK_GAP, POLYAD_RANK_BY_GAP, decision));
    if (!pd_is_decided(decision) && ranks->lowest == 1 && entries <= MOST_ENTRIES_FOR_ANY_RANK)
        PD_TRY(look_for_exact(problem,
                              (pd_rank_range){.first = ranks->highest + 1,
                                              .last = entries,
                                              .cycles = PD_SEARCH_CYCLES},
                              decision));
    PD_TRY(pd_try_gaps(ranks, errors, -DBL_MAX, POLYAD_RANK_BY_FALL, decision));
    if (pd_is_decided(decision))
        return POLYAD_OK;
    *decision = (pd_rank_decision){.choice = POLYAD_RANK_BY_FALL, .is_doubtful = true};
    return pd_fit_rank(problem, 1, (pd_fit_request){0}, &decision->found);
}

// A direction that the terms share stands out from the others, but gives no count of them.
static polyad_status choose_in_noise(pd_candidates *ranks, bool has_weak_directions,
                                     pd_rank_decision *decision) {
    pd_symmetric_problem *problem = ranks->problem;
    bool is_shared = false;
    PD_TRY(has_weak_directions
               ? pd_choose_by_directions(problem, pd_strengths_of(problem), decision)
               : choose_freely(ranks, decision));
    PD_TRY(pd_try_further_terms(problem, decision));
    if (pd_fit_terms(&decision->found) == 1 && !pd_fit_ends_search(&decision->found, LEAST_SPREAD))
        PD_TRY(pd_has_shared_direction(problem, &is_shared));
    if (is_shared) {
        *decision = (pd_rank_decision){0};
        ranks->lowest = 2;
        PD_TRY(pd_need_flattening(problem, 0));
        PD_TRY(choose_freely(ranks, decision));
    }
    PD_TRY(pd_try_closer_fit(problem, decision));
    return pd_add_weak_terms(ranks, is_shared, decision);
}

// Weak noise in samples leaves some of their cumulant below rounding, and so its flattenings seem
// deficient. Once balanced, they show no gap where an exact rank could be.
static polyad_status is_graded_noise(pd_symmetric_problem *problem, bool *is_noise) {
    int64_t least = 0;
    PD_TRY(pd_need_balanced(problem));
    pd_symmetric_problem *balanced = problem->balanced;
    PD_TRY(pd_need_flattening(balanced, 0));
    PD_TRY(pd_least_exact_rank(balanced, &least));
    const polyad_symmetric *a = &balanced->core.tensor;
    *is_noise =
        balanced->flattening.count == pd_flattening_size(a->order, a->dimension) &&
        least >= balanced->flattening.count && !balanced->koszul.is_deficient &&
        !balanced->koszul.gap &&
        !pd_last_clear_gap(pd_spectrum_of(balanced), a->dimension, balanced->flattening.count);
    return POLYAD_OK;
}

polyad_status pd_estimate_rank(pd_symmetric_problem *problem, pd_rank_decision *decision) {
    const polyad_symmetric *a = &problem->core.tensor;
    const pd_sequence strengths = pd_strengths_of(problem);
    const bool has_weak_directions = pd_last_clear_gap(strengths, 1, a->dimension);
    PD_TRY(pd_need_flattening(
        problem, has_weak_directions && pd_flattening_is_large(problem) ? a->dimension : 0));
    PD_TRY(pd_try_spanned_rank(problem, &decision->found));
    if (pd_fit_ends_search(&decision->found, problem->exact)) {
        decision->choice = POLYAD_RANK_EXACT;
        return POLYAD_OK;
    }
    pd_candidates ranks;
    pd_rank_range range = {.last = pd_min(a->entries.extent[0], PD_MOST_TERMS),
                           .cycles = 2 * PD_SEARCH_CYCLES};
    PD_TRY(pd_list_candidates(problem, 1, &ranks));
    PD_TRY(pd_least_exact_rank(problem, &range.first));
    // Noise would have filled both flattenings.
    const bool is_full = !problem->koszul.is_deficient && range.first >= problem->flattening.count;
    bool is_graded = false;
    if (!is_full && has_weak_directions && !pd_flattening_is_large(problem))
        PD_TRY(is_graded_noise(problem, &is_graded));
    if (is_full || is_graded) {
        const bool shows_noise = has_weak_directions || problem->koszul.gap ||
                                 pd_last_clear_gap(pd_spectrum_of(problem), 1, ranks.highest);
        range.first = pd_max(range.first, pd_flattening_size(a->order, a->dimension));
        range.last = ranks.highest;
        // At order 3, only a Koszul flattening tells noise from a few more terms.
        const double quick = PD_QUICK_CYCLES * (a->order == 3 && !problem->koszul.bound ? 4 : 1);
        // At even orders, the ranks that fill the flattening are too high for a quick search.
        range.cycles = !shows_noise ? PD_SEARCH_CYCLES : a->order % 2 ? quick : 0;
    }
    PD_TRY(look_for_exact(problem, range, decision));
    bool is_spurious = false; // spare terms can take weak noise down to rounding
    if (pd_is_decided(decision) && is_graded && !pd_cp_was_cancelled(&decision->found.fit))
        PD_TRY(pd_fit_is_ambiguous(problem, &decision->found, &is_spurious));
    if (is_spurious)
        *decision = (pd_rank_decision){0};
    return pd_is_decided(decision) ? POLYAD_OK
                                   : choose_in_noise(&ranks, has_weak_directions, decision);
}
