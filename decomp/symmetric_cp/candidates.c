#include "decomp/symmetric_cp/candidates.h"

#include "decomp/canonical.h"
#include "decomp/cp/model.h"
#include "decomp/symmetric_cp/rank.h"

#include <math.h>

enum {
    MOST_TRIED_GAPS = 4,
    LEVEL_RANKS = 4
};

polyad_status pd_list_candidates(pd_symmetric_problem *problem, int64_t lowest,
                                 pd_candidates *ranks) {
    const int64_t highest = pd_min(pd_highest_identifiable_rank(&problem->core), PD_MOST_TERMS);
    *ranks =
        (pd_candidates){.problem = problem,
                        .lowest = lowest,
                        .highest = highest,
                        .clear = 1,
                        .starts = 3,
                        .fits = pd_scope_zeros(problem->scope, highest + 1, sizeof *ranks->fits)};
    return problem->scope->status;
}

pd_sequence pd_spectrum_of(const pd_symmetric_problem *problem) {
    const pd_flattening *flattening = &problem->flattening;
    return (pd_sequence){.values = flattening->values,
                         .count = flattening->count,
                         .ends_loosely = flattening->order % 2 == 0};
}

// Clear gaps come first, the latest of them first; then weaker ones by strength.
static void order_gaps(const pd_candidates *ranks, pd_sequence sequence, int64_t highest,
                       double *keys, int64_t *order) {
    for (int64_t kept = 0; kept <= highest; kept++) {
        const double strength =
            kept >= ranks->lowest ? pd_gap_strength(sequence, kept) / ranks->clear : -INFINITY;
        keys[kept] = strength >= 1 ? (double)kept : strength;
    }
    pd_order_falling(highest + 1, keys, order);
}

polyad_status pd_try_gaps(const pd_candidates *ranks, pd_sequence sequence, double least,
                          polyad_rank_choice choice, pd_rank_decision *decision) {
    pd_symmetric_problem *problem = ranks->problem;
    const int64_t highest = pd_min(ranks->highest, sequence.count - 1);
    PD_AUTO(pd_scope) scope = {0};
    double *keys = pd_scope_array(&scope, highest + 1, sizeof *keys);
    int64_t *order = pd_scope_array(&scope, highest + 1, sizeof *order);
    PD_TRY(scope.status);
    order_gaps(ranks, sequence, highest, keys, order);
    for (int64_t i = 0; i < pd_min(highest, MOST_TRIED_GAPS) && keys[order[i]] >= least &&
                        !pd_is_decided(decision);
         i++) {
        pd_symmetric_fit *found = &ranks->fits[order[i]];
        bool is_degenerate = false;
        if (!found->fit.starts)
            PD_TRY(pd_fit_rank(problem, order[i], (pd_fit_request){.most_starts = ranks->starts},
                               found));
        PD_TRY(pd_terms_are_degenerate(&problem->core.target, &found->fit.terms, &is_degenerate));
        const bool is_close =
            choice != POLYAD_RANK_BY_GAP ||
            found->fit.terms.error <= 3 * pd_flattening_tail(&problem->flattening, order[i]);
        if ((is_close && !is_degenerate) || pd_cp_was_cancelled(&found->fit))
            *decision = (pd_rank_decision){
                .found = *found, .choice = choice, .is_doubtful = keys[order[i]] < 1};
    }
    return POLYAD_OK;
}

// Whether the errors have been level for a while, after a clear fall.
static bool have_levelled(pd_sequence errors, const pd_candidates *ranks) {
    const int64_t fall = pd_last_clear_gap(errors, ranks->lowest, errors.count);
    return fall && fall + LEVEL_RANKS < errors.count &&
           errors.values[errors.count - 1] > 0.7 * errors.values[fall];
}

// The fitted errors by rank, each over the root of the degrees of freedom that it leaves, so that
// white noise makes them level. Ranks below the candidates get the error of the one just below.
polyad_status pd_take_errors(const pd_candidates *ranks, pd_rank_decision *decision,
                             pd_sequence *errors) {
    pd_symmetric_problem *problem = ranks->problem;
    const polyad_symmetric *a = &problem->core.tensor;
    const double limit = problem->budget.spent + PD_SEARCH_CYCLES;
    double *values = pd_scope_array(problem->scope, ranks->highest + 1, sizeof *values);
    PD_TRY(problem->scope->status);
    *errors = (pd_sequence){.values = values, .count = 1, .is_smooth = true};
    values[0] = problem->core.target.norm / sqrt((double)a->entries.extent[0]);
    for (int64_t rank = 1;
         rank <= ranks->highest && !pd_is_decided(decision) && !have_levelled(*errors, ranks);
         rank++) {
        const int64_t fitted = pd_max(rank, ranks->lowest - 1);
        const pd_cp_fit *fit = &ranks->fits[fitted].fit;
        const pd_rank_range range = {.first = fitted,
                                     .last = fitted,
                                     .cycles = limit - problem->budget.spent,
                                     .starts = ranks->starts,
                                     .fits = ranks->fits};
        if (!fit->starts)
            PD_TRY(pd_raise_rank(problem, range, &decision->found));
        if (!fit->starts)
            break;
        values[errors->count++] =
            fit->terms.error / sqrt((double)(a->entries.extent[0] - rank * a->dimension));
    }
    errors->ends_loosely = errors->count > ranks->highest;
    return POLYAD_OK;
}
