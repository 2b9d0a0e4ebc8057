#include "decomp/symmetric_cp/directions.h"

#include "decomp/cp/model.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static const double WIDE_GAP = 8, VERY_WIDE_GAP = 15; // ratios
static const double HOLLOW = 0.3, FILLED = 0.7;       // of white noise

// The tensor stands out from its noise in so many directions, and has at least as many terms. The
// error of a sample cumulant lies mostly within them, so only a clear gap there shows more.
static polyad_status choose_within(pd_symmetric_problem *problem, int64_t directions,
                                   pd_rank_decision *decision) {
    pd_core smaller;
    pd_symmetric_problem inner = {
        .scope = problem->scope, .options = problem->options, .monitor = problem->monitor};
    pd_candidates ranks;
    pd_rank_decision more = {0};
    PD_TRY(pd_compress_core(problem->scope, problem, directions, &smaller));
    PD_TRY(pd_symmetric_problem_start(&inner, &smaller.tensor, DBL_EPSILON));
    PD_TRY(pd_need_flattening(&inner, 0));
    PD_TRY(pd_list_candidates(&inner, directions + 1, &ranks));
    ranks.clear = 1.5;
    ranks.starts = 12;
    PD_TRY(pd_try_gaps(&ranks, pd_spectrum_of(&inner), 1, POLYAD_RANK_BY_GAP, &more));
    if (!pd_is_decided(&more) && inner.flattening.count == directions &&
        ranks.lowest <= ranks.highest) {
        pd_sequence errors;
        ranks.clear = 1;
        PD_TRY(pd_take_errors(&ranks, &more, &errors));
        PD_TRY(pd_try_gaps(&ranks, errors, 1, POLYAD_RANK_BY_FALL, &more));
    }
    if (!pd_is_decided(&more)) {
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

polyad_status pd_norm_after(const pd_symmetric_problem *problem, int64_t gap, double *norm) {
    const polyad_symmetric *a = &problem->core.tensor;
    const polyad_tensor weak = pd_range(&problem->directions, 1, gap, a->dimension - gap);
    PD_AUTO(pd_scope) scope = {0};
    pd_core within;
    PD_TRY(pd_core_within(&scope, a, &weak, &within));
    *norm = within.target.norm;
    return POLYAD_OK;
}

// That norm, over what white noise of this size would put there. It is far below 1 where their
// strength is that of products with stronger directions.
static polyad_status filling_after(const pd_symmetric_problem *problem, int64_t gap,
                                   double white_noise, double *filling) {
    const polyad_symmetric *a = &problem->core.tensor;
    PD_TRY(pd_norm_after(problem, gap, filling));
    *filling /= white_noise * pow(1 - (double)gap / (double)a->dimension, a->order / 2.0);
    return POLYAD_OK;
}

polyad_status pd_leaves_hollow_rest(const pd_symmetric_problem *problem,
                                    const pd_symmetric_fit *found, bool *is_hollow) {
    double filling = 1;
    if (pd_fit_terms(found) < problem->core.tensor.dimension)
        PD_TRY(filling_after(problem, pd_fit_terms(found), found->fit.terms.error, &filling));
    *is_hollow = filling < FILLED;
    return POLYAD_OK;
}

// Below a very wide gap, a sample cumulant's error has gaps of its own. Its directions hold mixed
// products such as a b c, which powers fit only badly, by cancelling, or by lying almost within the
// strong directions.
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
    const polyad_tensor strong = pd_range(&problem->directions, 1, 0, widest);
    const polyad_tensor overlaps = pd_scope_matrix(problem->scope, strong.type, widest, gap);
    PD_TRY(problem->scope->status);
    PD_TRY(pd_adjoint_matmul(&strong, &terms->vectors, &overlaps));
    const double share_within =
        (pow(pd_norm(&overlaps), 2) - (double)widest) / (double)(gap - widest);
    double filling = 0;
    PD_TRY(filling_after(problem, gap, white_noise, &filling));
    const bool is_hollow = rest > 1 && filling < HOLLOW;
    if (!is_degenerate && ((gap == widest + 1 && !(is_hollow && share_within >= 0.8)) ||
                           (terms->error < 2 * white_noise && share_within < 0.8)))
        decision->choice = POLYAD_RANK_BY_GAP;
    return POLYAD_OK;
}

// The last clear gap between directions that is not of that kind.
polyad_status pd_choose_by_directions(pd_symmetric_problem *problem, pd_sequence strengths,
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
    for (int64_t gap = last; gap > widest && !pd_is_decided(decision);
         gap = pd_last_clear_gap(strengths, 1, gap - 1))
        if (values[gap - 1] / values[gap] >= fmin(pow(width, 0.3), 6))
            PD_TRY(try_later_gap(problem, strengths, gap, widest, decision));
    return pd_is_decided(decision) ? POLYAD_OK : choose_within(problem, widest, decision);
}

pd_sequence pd_strengths_of(const pd_symmetric_problem *problem) {
    return (pd_sequence){.values = problem->strengths,
                         .count = problem->core.tensor.dimension,
                         .ends_loosely = true};
}

// With few directions left to noise, even a wide gap before them may be chance.
polyad_status pd_try_last_directions(pd_symmetric_problem *problem, pd_rank_decision *decision) {
    const pd_sequence strengths = pd_strengths_of(problem);
    for (int64_t gap = strengths.count - 1; gap > strengths.count / 2 && !pd_is_decided(decision);
         gap--) {
        if (strengths.values[gap - 1] > WIDE_GAP * strengths.values[gap]) {
            PD_TRY(choose_within(problem, gap, decision));
            decision->is_doubtful = true;
        }
    }
    return POLYAD_OK;
}
