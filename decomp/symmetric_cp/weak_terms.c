// A term's gain is the F ratio of the errors e before and after it, with f the entries less the
// parameters:
//
//     (e_before^2 - e_after^2) / J   over   e_after^2 / f.
//
// The best term in white noise gains about 3, and the tail of the ratio falls as its power -f / 2.
#include "decomp/symmetric_cp/weak_terms.h"

#include "decomp/cp/model.h"
#include "decomp/symmetric_cp/directions.h"
#include "decomp/symmetric_cp/rank.h"

#include <math.h>

enum {
    STARTS = 2
};

static const double MOST_GAIN_OF_NOISE = 5;
static const double ODDS = 3000;             // against a larger one
static const double LIKELY = 0.7, CLEAR = 3; // significances
// Of the error. Uneven noise has significant terms too, but they take less of it.
static const double SUSPECT_FALL = 1.35, STEEP_FALL = 2.5;

// The gain, over the most that chance would give.
static double significance(const pd_candidates *ranks, int64_t rank) {
    const polyad_symmetric *a = &ranks->problem->core.tensor;
    const double freedom = (double)(a->entries.extent[0] - rank * a->dimension);
    const double fall = ranks->fits[rank - 1].fit.terms.error / ranks->fits[rank].fit.terms.error;
    const double gain = (fall * fall - 1) * freedom / (double)a->dimension;
    return gain / (MOST_GAIN_OF_NOISE * pow(ODDS, 2 / freedom));
}

// Fits a term more than the rank below, if the cycles allow, and says whether it is sound.
static polyad_status fit_at(const pd_candidates *ranks, int64_t rank, double cycles,
                            bool *is_sound) {
    const pd_symmetric_fit *next = &ranks->fits[rank];
    const pd_rank_range range = {
        .first = rank, .last = rank, .cycles = cycles, .starts = STARTS, .fits = ranks->fits};
    pd_symmetric_fit found = {0};
    bool is_degenerate = true;
    if (!next->fit.starts)
        PD_TRY(pd_raise_rank(ranks->problem, range, &found));
    if (next->fit.starts)
        PD_TRY(pd_terms_are_degenerate(&ranks->problem->core.target, &next->fit.terms,
                                       &is_degenerate));
    *is_sound = !is_degenerate;
    return POLYAD_OK;
}

// Raises `rank` to the last significant term. It goes past likely ones, since terms of one size
// hide each other. It has ended at a term that is not, or if the rest is no white noise: further
// terms always gain from the error of a sample cumulant.
static polyad_status climb(const pd_candidates *ranks, bool is_shared, int64_t *rank,
                           bool *has_ended) {
    pd_symmetric_problem *problem = ranks->problem;
    const int64_t first = *rank;
    const double limit = problem->budget.spent + PD_SEARCH_CYCLES;
    for (int64_t next = first + 1; next <= ranks->highest; next++) {
        const pd_cp_fit *fit = &ranks->fits[next].fit;
        const bool is_hopeful = is_shared || next > first + 1;
        bool is_sound = false;
        if (!is_shared)
            PD_TRY(pd_leaves_hollow_rest(problem, &ranks->fits[next - 1], has_ended));
        if (*has_ended)
            break;
        PD_TRY(fit_at(ranks, next, is_hopeful ? limit - problem->budget.spent : PD_QUICK_CYCLES,
                      &is_sound));
        if (pd_cp_was_cancelled(fit)) {
            *rank = next;
            break;
        }
        *has_ended = fit->starts && significance(ranks, next) < LIKELY;
        if (*has_ended || !is_sound)
            break;
        if (significance(ranks, next) >= 1)
            *rank = next;
    }
    return POLYAD_OK;
}

polyad_status pd_add_weak_terms(const pd_candidates *ranks, bool is_shared,
                                pd_rank_decision *decision) {
    const pd_symmetric_problem *problem = ranks->problem;
    const int64_t first = pd_fit_terms(&decision->found);
    int64_t rank = first;
    bool has_ended = false;
    if (first >= ranks->highest || pd_fit_ends_search(&decision->found, problem->exact))
        return POLYAD_OK;
    ranks->fits[first] = decision->found;
    PD_TRY(climb(ranks, is_shared, &rank, &has_ended));
    const pd_symmetric_fit *found = &ranks->fits[rank];
    const double fall = decision->found.fit.terms.error / found->fit.terms.error;
    const bool fades = ranks->fits[rank - 1].fit.starts && significance(ranks, rank) < CLEAR;
    const bool is_doubtful = fades || !has_ended;
    // With a term for each direction, none is left to tell a cumulant's error from white noise.
    const bool is_blind = first == problem->core.tensor.dimension;
    const bool is_taken =
        is_shared ? rank > first : fall > STEEP_FALL && !(is_blind && is_doubtful);
    if (is_taken || pd_cp_was_cancelled(&found->fit))
        *decision = (pd_rank_decision){
            .found = *found, .choice = POLYAD_RANK_BY_FALL, .is_doubtful = is_doubtful};
    else
        decision->is_doubtful |= is_shared ? fades : fall > SUSPECT_FALL && !is_blind;
    return POLYAD_OK;
}
