#include "decomp/symmetric_cp/rank.h"

#include "decomp/cp/normal_equations.h"

#include <math.h>

enum {
    RISING_STARTS = 4,
    FALLING_STARTS = 7,
    THOROUGH_STARTS = 30,
    USUAL_STEPS = 40,     // of a start
    ALGEBRAIC_STEPS = 20, // by which an exact start has long converged
    MOST_TESTED_PARAMETERS = 600
};

// Drops the weakest terms for as long as the others can make up for them: many at a time while
// there are more than any tensor is likely to need.
static polyad_status lower_rank(pd_symmetric_problem *problem, int64_t lowest, double enough,
                                pd_symmetric_fit *found) {
    const int64_t generic = pd_max(lowest, pd_highest_identifiable_rank(&problem->core) + 1);
    for (int64_t stride = PD_MOST_TERMS; stride > 0 && pd_fit_terms(found) > lowest &&
                                         found->fit.terms.error <= enough &&
                                         !pd_cp_was_cancelled(&found->fit);) {
        stride = pd_max(1, pd_min(stride, (pd_fit_terms(found) - generic) / 2));
        const pd_fit_request request = {
            .enough = enough, .start = &found->fit.terms, .most_starts = FALLING_STARTS};
        pd_symmetric_fit fewer;
        PD_TRY(pd_fit_rank(problem, pd_fit_terms(found) - stride, request, &fewer));
        if (pd_fit_ends_search(&fewer, enough))
            *found = fewer;
        else
            stride /= 2;
    }
    return POLYAD_OK;
}

// Each fit starts from the one before.
polyad_status pd_raise_rank(pd_symmetric_problem *problem, pd_rank_range range,
                            pd_symmetric_fit *found) {
    const pd_cp_target *target = &problem->core.target;
    const double limit = problem->budget.spent + range.cycles;
    if (range.first > range.last)
        return POLYAD_OK;
    pd_symmetric_fit below = range.fits ? range.fits[range.first - 1] : (pd_symmetric_fit){0};
    for (int64_t rank = range.first;
         rank <= range.last && !pd_fit_ends_search(&below, range.enough);) {
        const double step =
            pd_normal_equations_cycles(target, rank) + (double)rank * target->cycles;
        const double steps = fmin((limit - problem->budget.spent) / step, INT32_MAX);
        if (steps < USUAL_STEPS)
            break;
        const pd_fit_request request = {.enough = range.enough,
                                        .start = below.fit.starts ? &below.fit.terms : NULL,
                                        .most_starts = range.starts ? range.starts : RISING_STARTS,
                                        .most_steps = (int64_t)steps,
                                        .most_cycles = limit - problem->budget.spent};
        PD_TRY(pd_fit_rank(problem, rank, request, found));
        below = *found;
        if (range.fits)
            range.fits[rank] = *found;
        const int64_t stride = range.fits ? 1 : 1 + (rank - range.first) / 4;
        rank += pd_max(1, pd_min(stride, range.last - rank));
    }
    return lower_rank(problem, range.first, range.enough, found);
}

polyad_status pd_find_exact_rank(pd_symmetric_problem *problem, pd_rank_range range,
                                 pd_symmetric_fit *found) {
    const double limit = problem->budget.spent + range.cycles;
    range.enough = problem->exact;
    PD_TRY(pd_raise_rank(problem, range, found));
    bool may_be_lower = !pd_cp_was_cancelled(&found->fit);
    if (may_be_lower && pd_fit_ends_search(found, range.enough)) {
        PD_TRY(pd_fit_is_ambiguous(problem, found, &may_be_lower));
        range.last = pd_fit_terms(found) - 1;
    }
    pd_symmetric_fit other = {0};
    range.last = pd_min(range.last, pd_highest_identifiable_rank(&problem->core));
    range.cycles = limit - problem->budget.spent;
    range.starts = THOROUGH_STARTS;
    if (may_be_lower)
        PD_TRY(pd_raise_rank(problem, range, &other));
    if (pd_fit_ends_search(&other, range.enough))
        *found = other;
    return POLYAD_OK;
}

polyad_status pd_try_spanned_rank(pd_symmetric_problem *problem, pd_symmetric_fit *found) {
    const polyad_symmetric *a = &problem->core.tensor;
    const int64_t spanned = pd_flattening_rank(&problem->flattening, problem->rounding);
    const bool is_deficient = spanned < problem->flattening.count;
    if (spanned > pd_flattening_capacity(a->order, a->dimension) ||
        (!is_deficient && spanned < pd_flattening_size(a->order, a->dimension)))
        return POLYAD_OK;
    return pd_fit_rank(problem, spanned,
                       is_deficient
                           ? (pd_fit_request){.most_starts = 2}
                           : (pd_fit_request){.most_starts = 1, .most_steps = ALGEBRAIC_STEPS},
                       found);
}

// With as many parameters as entries only three families are unique (Galuppi and Mella 2019).
polyad_status pd_fit_is_ambiguous(const pd_symmetric_problem *problem,
                                  const pd_symmetric_fit *found, bool *is_ambiguous) {
    const polyad_symmetric *a = &problem->core.tensor;
    const int64_t parameters = pd_fit_terms(found) * a->dimension;
    const bool is_exception = a->dimension <= 2 || (a->order == 3 && a->dimension == 4) ||
                              (a->order == 5 && a->dimension == 3);
    *is_ambiguous = parameters >= a->entries.extent[0] + is_exception;
    const bool is_algebraic = found->is_determined && found->fit.starts <= 2;
    if (*is_ambiguous || is_algebraic || found->fit.terms.error > problem->exact ||
        parameters > MOST_TESTED_PARAMETERS)
        return POLYAD_OK;
    return pd_terms_can_move(&problem->core.target, &found->fit.terms, is_ambiguous);
}

polyad_status pd_fit_given_rank(pd_symmetric_problem *problem, int64_t rank, const pd_terms *start,
                                pd_symmetric_fit *found) {
    const polyad_symmetric *a = &problem->core.tensor;
    if (start || problem->ridge > 0 || rank <= a->dimension) {
        const int64_t starts = start && !problem->options->starts ? 1 : 0;
        return pd_fit_rank(problem, rank, (pd_fit_request){.start = start, .most_starts = starts},
                           found);
    }
    PD_TRY(pd_need_flattening(problem, rank));
    const int64_t spanned = pd_flattening_rank(&problem->flattening, problem->rounding);
    if (spanned < rank)
        PD_TRY(pd_try_spanned_rank(problem, found));
    if (pd_fit_ends_search(found, problem->exact))
        return POLYAD_OK;
    // No rank is over twice the generic one (Blekherman and Teitler 2015).
    const int64_t most =
        pd_min(a->entries.extent[0], 2 * (pd_highest_identifiable_rank(&problem->core) + 2));
    bool has_spare = false;
    PD_TRY(pd_fit_rank(problem, pd_min(rank, most), (pd_fit_request){0}, found));
    PD_TRY(pd_fit_is_ambiguous(problem, found, &has_spare));
    return has_spare
               ? lower_rank(problem, pd_max(spanned, problem->koszul.bound), problem->exact, found)
               : POLYAD_OK;
}

// No rank does better than the same truncation of the unfolding, or of the flattening.
polyad_status pd_fit_to_error(pd_symmetric_problem *problem, double error, int64_t highest,
                              pd_symmetric_fit *found) {
    const polyad_symmetric *a = &problem->core.tensor;
    const double enough = fmax(error, problem->exact);
    int64_t first = a->dimension;
    for (double tail = 0;
         first > 1 && (tail = hypot(tail, problem->strengths[first - 1])) <= enough;)
        first--;
    if (!pd_flattening_is_large(problem) || 2 * first > a->dimension) {
        PD_TRY(pd_need_flattening(problem, 0));
        while (first < problem->flattening.count &&
               pd_flattening_tail(&problem->flattening, first) > enough)
            first++;
    }
    const int64_t last = pd_min(highest, a->entries.extent[0]);
    return pd_raise_rank(
        problem,
        (pd_rank_range){
            .first = pd_min(first, last), .last = last, .enough = enough, .cycles = INFINITY},
        found);
}
