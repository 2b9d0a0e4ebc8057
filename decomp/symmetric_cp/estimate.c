#include "decomp/symmetric_cp/estimate.h"

#include "decomp/canonical.h"
#include "decomp/cp/model.h"
#include "decomp/symmetric_cp/gaps.h"
#include "decomp/symmetric_cp/rank.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    MOST_TRIED_GAPS = 4,

    LEVEL_RANKS = 4,
    MOST_ENTRIES_FOR_ANY_RANK = 35
};

static const double WEAK_GAP = 0.5;                   // a strength
static const double WIDE_GAP = 8, VERY_WIDE_GAP = 15; // ratios
static const double QUICK_CYCLES = 5e7; // for a search that the spectrum gives little hope

// The ranks among which one problem chooses, and the fits that are known.
typedef struct {
    pd_symmetric_problem *problem;
    int64_t lowest, highest;
    double clear;           // the strength of a gap that leaves no doubt
    int64_t starts;         // at each rank
    pd_symmetric_fit *fits; // by rank
} candidates;

static bool is_decided(const pd_rank_decision *decision) {
    return decision->choice != POLYAD_RANK_GIVEN || pd_cp_was_cancelled(&decision->found.fit);
}

static polyad_status list_candidates(pd_symmetric_problem *problem, int64_t lowest,
                                     candidates *ranks) {
    const int64_t highest = pd_min(pd_highest_identifiable_rank(&problem->core), PD_MOST_TERMS);
    *ranks = (candidates){.problem = problem,
                          .lowest = lowest,
                          .highest = highest,
                          .clear = 1,
                          .starts = 3,
                          .fits = pd_scope_zeros(problem->scope, highest + 1, sizeof *ranks->fits)};
    return problem->scope->status;
}

static pd_sequence spectrum_of(const pd_symmetric_problem *problem) {
    const pd_flattening *flattening = &problem->flattening;
    return (pd_sequence){.values = flattening->values,
                         .count = flattening->count,
                         .ends_loosely = flattening->order % 2 == 0};
}

// Clear gaps come first, the latest of them first; then weaker ones by strength.
static void order_gaps(const candidates *ranks, pd_sequence sequence, int64_t highest, double *keys,
                       int64_t *order) {
    for (int64_t kept = 0; kept <= highest; kept++) {
        const double strength =
            kept >= ranks->lowest ? pd_gap_strength(sequence, kept) / ranks->clear : -INFINITY;
        keys[kept] = strength >= 1 ? (double)kept : strength;
    }
    pd_order_falling(highest + 1, keys, order);
}

// Takes the first gap of at least this strength whose fit is not degenerate. One in the flattening
// must also leave little more than the values below it.
static polyad_status try_gaps(const candidates *ranks, pd_sequence sequence, double least,
                              polyad_rank_choice choice, pd_rank_decision *decision) {
    pd_symmetric_problem *problem = ranks->problem;
    const int64_t highest = pd_min(ranks->highest, sequence.count - 1);
    PD_AUTO(pd_scope) scope = {0};
    double *keys = pd_scope_array(&scope, highest + 1, sizeof *keys);
    int64_t *order = pd_scope_array(&scope, highest + 1, sizeof *order);
    PD_TRY(scope.status);
    order_gaps(ranks, sequence, highest, keys, order);
    for (int64_t i = 0;
         i < pd_min(highest, MOST_TRIED_GAPS) && keys[order[i]] >= least && !is_decided(decision);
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
static bool have_levelled(pd_sequence errors, const candidates *ranks) {
    const int64_t fall = pd_last_clear_gap(errors, ranks->lowest, errors.count);
    return fall && fall + LEVEL_RANKS < errors.count &&
           errors.values[errors.count - 1] > 0.7 * errors.values[fall];
}

// The fitted errors by rank, each over the root of the degrees of freedom that it leaves, so that
// white noise makes them level. Ranks below the candidates get the error of the one just below.
static polyad_status take_errors(const candidates *ranks, pd_rank_decision *decision,
                                 pd_sequence *errors) {
    pd_symmetric_problem *problem = ranks->problem;
    const polyad_symmetric *a = &problem->core.tensor;
    const double limit = problem->budget.spent + PD_SEARCH_CYCLES;
    double *values = pd_scope_array(problem->scope, ranks->highest + 1, sizeof *values);
    PD_TRY(problem->scope->status);
    *errors = (pd_sequence){.values = values, .count = 1, .is_smooth = true};
    values[0] = problem->core.target.norm / sqrt((double)a->entries.extent[0]);
    for (int64_t rank = 1;
         rank <= ranks->highest && !is_decided(decision) && !have_levelled(*errors, ranks);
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

// The tensor stands out from its noise in so many directions, and has at least as many terms. The
// error of a sample cumulant lies mostly within them, so only a clear gap there shows more.
static polyad_status choose_within(pd_symmetric_problem *problem, int64_t directions,
                                   pd_rank_decision *decision) {
    pd_core smaller;
    pd_symmetric_problem inner = {
        .scope = problem->scope, .options = problem->options, .monitor = problem->monitor};
    candidates ranks;
    pd_rank_decision more = {0};
    PD_TRY(pd_compress_core(problem, directions, &smaller));
    PD_TRY(pd_symmetric_problem_start(&inner, &smaller.tensor, DBL_EPSILON));
    PD_TRY(pd_need_flattening(&inner, 0));
    PD_TRY(list_candidates(&inner, directions + 1, &ranks));
    ranks.clear = 1.5;
    ranks.starts = 12;
    PD_TRY(try_gaps(&ranks, spectrum_of(&inner), 1, POLYAD_RANK_BY_GAP, &more));
    if (!is_decided(&more) && inner.flattening.count == directions &&
        ranks.lowest <= ranks.highest) {
        pd_sequence errors;
        ranks.clear = 1;
        PD_TRY(take_errors(&ranks, &more, &errors));
        PD_TRY(try_gaps(&ranks, errors, 1, POLYAD_RANK_BY_FALL, &more));
    }
    if (!is_decided(&more)) {
        decision->choice = POLYAD_RANK_BY_GAP;
        return pd_fit_rank(problem, directions, (pd_fit_request){0}, &decision->found);
    }
    const pd_terms *terms = &more.found.fit.terms;
    const pd_terms within = pd_terms_new(problem->scope, &smaller.target, pd_terms_rank(terms));
    const pd_terms start =
        pd_terms_new(problem->scope, &problem->core.target, pd_terms_rank(terms));
    PD_TRY(problem->scope->status);
    PD_TRY(pd_core_expand(&inner.core, &terms->vectors, &within.vectors));
    PD_TRY(pd_core_expand(&smaller, &within.vectors, &start.vectors));
    decision->choice = more.choice;
    return pd_fit_rank(problem, pd_terms_rank(terms),
                       (pd_fit_request){.start = &start, .most_starts = 1}, &decision->found);
}

// Below a very wide gap, a sample cumulant's error has gaps of its own. Its directions hold mixed
// products such as a b c, which as many powers cannot fit down to the noise, or only by cancelling.
static polyad_status try_later_gap(pd_symmetric_problem *problem, pd_sequence strengths,
                                   int64_t gap, int64_t widest, pd_rank_decision *decision) {
    const double *values = strengths.values;
    const int64_t rest = strengths.count - gap;
    const double white_noise = sqrt(pd_real_dot(rest, values + gap, values + gap) *
                                    (double)strengths.count / (double)rest);
    const pd_terms *terms = &decision->found.fit.terms;
    bool is_degenerate = false;
    PD_TRY(pd_fit_rank(problem, gap, (pd_fit_request){.most_starts = 3}, &decision->found));
    PD_TRY(pd_terms_are_degenerate(&problem->core.target, terms, &is_degenerate));
    if (!is_degenerate && (gap == widest + 1 || terms->error < 1.1 * white_noise))
        decision->choice = POLYAD_RANK_BY_GAP;
    return POLYAD_OK;
}

// The last clear gap between directions that is not of that kind.
static polyad_status choose_by_directions(pd_symmetric_problem *problem, pd_sequence strengths,
                                          pd_rank_decision *decision) {
    const double *values = strengths.values;
    const int64_t last = pd_last_clear_gap(strengths, 1, strengths.count);
    int64_t widest = last;
    for (int64_t gap = last; gap; gap = pd_last_clear_gap(strengths, 1, gap - 1))
        if (values[gap - 1] / values[gap] > values[widest - 1] / values[widest])
            widest = gap;
    const double width = values[widest - 1] / values[widest];
    if (width < VERY_WIDE_GAP)
        return choose_within(problem, last, decision);
    for (int64_t gap = last; gap > widest && !is_decided(decision);
         gap = pd_last_clear_gap(strengths, 1, gap - 1))
        if (values[gap - 1] / values[gap] >= fmin(pow(width, 0.3), 6))
            PD_TRY(try_later_gap(problem, strengths, gap, widest, decision));
    return is_decided(decision) ? POLYAD_OK : choose_within(problem, widest, decision);
}

static pd_sequence strengths_of(const pd_symmetric_problem *problem) {
    return (pd_sequence){.values = problem->strengths,
                         .count = problem->core.tensor.dimension,
                         .ends_loosely = true};
}

// With few directions left to noise, even a wide gap before them may be chance.
static polyad_status try_last_directions(pd_symmetric_problem *problem,
                                         pd_rank_decision *decision) {
    const pd_sequence strengths = strengths_of(problem);
    for (int64_t gap = strengths.count - 1; gap > strengths.count / 2 && !is_decided(decision);
         gap--) {
        if (strengths.values[gap - 1] > WIDE_GAP * strengths.values[gap]) {
            PD_TRY(choose_within(problem, gap, decision));
            decision->is_doubtful = true;
        }
    }
    return POLYAD_OK;
}

static polyad_status look_for_exact(pd_symmetric_problem *problem, pd_rank_range range,
                                    pd_rank_decision *decision) {
    PD_TRY(pd_find_exact_rank(problem, range, &decision->found));
    if (pd_fit_ends_search(&decision->found, problem->exact))
        decision->choice = POLYAD_RANK_EXACT;
    return POLYAD_OK;
}

// From the best evidence to the poorest. A small tensor that shows no noise at all is fitted
// exactly, at whatever rank that takes.
static polyad_status choose_freely(const candidates *ranks, pd_rank_decision *decision) {
    pd_symmetric_problem *problem = ranks->problem;
    const int64_t entries = problem->core.tensor.entries.extent[0];
    pd_sequence errors = {.count = 1};
    PD_TRY(try_gaps(ranks, spectrum_of(problem), 1, POLYAD_RANK_BY_GAP, decision));
    PD_TRY(try_last_directions(problem, decision));
    PD_TRY(take_errors(ranks, decision, &errors));
    PD_TRY(try_gaps(ranks, errors, 1, POLYAD_RANK_BY_FALL, decision));
    PD_TRY(try_gaps(ranks, spectrum_of(problem), WEAK_GAP, POLYAD_RANK_BY_GAP, decision));
    if (!is_decided(decision) && entries <= MOST_ENTRIES_FOR_ANY_RANK)
        PD_TRY(look_for_exact(problem,
                              (pd_rank_range){.first = ranks->highest + 1,
                                              .last = entries,
                                              .cycles = PD_SEARCH_CYCLES},
                              decision));
    PD_TRY(try_gaps(ranks, errors, -DBL_MAX, POLYAD_RANK_BY_FALL, decision));
    if (is_decided(decision))
        return POLYAD_OK;
    *decision = (pd_rank_decision){.choice = POLYAD_RANK_BY_FALL, .is_doubtful = true};
    return pd_fit_rank(problem, 1, (pd_fit_request){0}, &decision->found);
}

polyad_status pd_estimate_rank(pd_symmetric_problem *problem, pd_rank_decision *decision) {
    const polyad_symmetric *a = &problem->core.tensor;
    const pd_sequence strengths = strengths_of(problem);
    const bool has_weak_directions = pd_last_clear_gap(strengths, 1, a->dimension);
    PD_TRY(pd_need_flattening(
        problem, has_weak_directions && pd_flattening_is_large(problem) ? a->dimension : 0));
    PD_TRY(pd_try_spanned_rank(problem, &decision->found));
    if (pd_fit_ends_search(&decision->found, problem->exact)) {
        decision->choice = POLYAD_RANK_EXACT;
        return POLYAD_OK;
    }
    candidates ranks;
    pd_rank_range range = {.last = pd_min(a->entries.extent[0], PD_MOST_TERMS),
                           .cycles = 2 * PD_SEARCH_CYCLES};
    PD_TRY(list_candidates(problem, 1, &ranks));
    PD_TRY(pd_least_exact_rank(problem, &range.first));
    // Noise would have filled both flattenings.
    if (!problem->koszul.is_deficient && range.first >= problem->flattening.count) {
        const bool shows_noise = has_weak_directions || problem->koszul.has_gap ||
                                 pd_last_clear_gap(spectrum_of(problem), 1, ranks.highest);
        range.first = pd_max(range.first, pd_flattening_size(a->order, a->dimension));
        range.last = ranks.highest;
        range.cycles = shows_noise ? QUICK_CYCLES : PD_SEARCH_CYCLES;
    }
    PD_TRY(look_for_exact(problem, range, decision));
    if (is_decided(decision))
        return POLYAD_OK;
    return has_weak_directions ? choose_by_directions(problem, strengths, decision)
                               : choose_freely(&ranks, decision);
}
