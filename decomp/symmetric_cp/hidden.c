// An axis of the balanced tensor, with the filter d_r, holds a term if A(d_r, ..., d_r) stands out
// from the noise along it. That term is
//
//     w_r a_r o ... o a_r = v o ... o v / A(d_r, ..., d_r)^(N-1),   with v = A(d_r, ..., d_r, .).
#include "decomp/symmetric_cp/hidden.h"

#include "decomp/canonical.h"
#include "decomp/symmetric_cp/axes.h"
#include "decomp/symmetric_cp/balance.h"
#include "decomp/symmetric_cp/noise_levels.h"
#include "decomp/symmetric_cp/standardized.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    MOST_DIRECTIONS = 32,
    MOST_ENTRIES = 20000,
    SPARE_DIRECTIONS = 14
};

static const double CLEAR = 2, LIKELY = 1.2; // margins of significance
static const double WHITE = 0.2;             // a whiteness; white noise has about 1
// Purities that a Gaussian direction reaches only in about a million samples, and a hundred
// million.
static const double PURE = 25, VERY_PURE = 100;

static int64_t directions_for(const pd_symmetric_problem *problem, int64_t rank) {
    const polyad_symmetric *a = &problem->core.tensor;
    int64_t count = pd_min(pd_min(a->dimension, rank + SPARE_DIRECTIONS), MOST_DIRECTIONS);
    while (polyad_symmetric_size(a->order, count) > MOST_ENTRIES)
        count--;
    return count;
}

static polyad_status take_terms(const pd_symmetric_problem *problem, const pd_axes *axes,
                                pd_terms *terms, double *errors) {
    const pd_cp_target *target = &problem->core.target;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor filters = pd_scope_copy(&scope, POLYAD_F64, &terms->vectors);
    PD_TRY(scope.status);
    pd_arrange_columns(&axes->filters, axes->ranking, NULL, &filters);
    PD_TRY(target->contract(target, &filters, &terms->vectors));
    pd_normalize_columns(&terms->vectors, terms->weights);
    for (int64_t t = 0; t < pd_terms_rank(terms); t++) {
        const int64_t r = axes->ranking[t];
        terms->weights[t] = axes->diagonal[r] / (1 + problem->options->ridge) *
                            pow(terms->weights[t] / axes->diagonal[r], target->repeats);
        errors[t] = pd_axis_error(axes, r);
    }
    return target->contract_residual(target, terms, &filters);
}

// The plain terms stay if they are the same.
static polyad_status replace_terms(pd_symmetric_problem *problem, const pd_axes *axes,
                                   int64_t count, pd_rank_decision *decision) {
    pd_terms terms = pd_terms_new(problem->scope, &problem->core.target, count);
    double *errors = pd_scope_array(problem->scope, count, sizeof *errors);
    bool differ = false;
    PD_TRY(problem->scope->status);
    PD_TRY(take_terms(problem, axes, &terms, errors));
    PD_TRY(pd_vectors_differ(&terms, errors, &decision->found.fit.terms.vectors, &differ));
    if (!differ)
        return POLYAD_OK;
    decision->found.fit = (pd_cp_fit){.terms = terms, .restarts.starts_at_best = 1, .starts = 1};
    decision->choice = POLYAD_RANK_BY_GAP;
    decision->errors = errors;
    return POLYAD_OK;
}

// Among few axes the scores can mislead, as when a binary source's own entries have no error. A
// tensor that is very nearly diagonal then still speaks for a term on each.
static int64_t count_likely(const pd_axes *axes, double purity) {
    for (int64_t r = 0; r < axes->count; r++)
        if (axes->purities[r] < purity)
            return pd_significant_axes(axes, LIKELY);
    return axes->count;
}

// The typical noise of the axes, over what white noise as large as the fit's error would give them.
static double whiteness(const pd_symmetric_problem *problem, const pd_axes *axes,
                        const pd_terms *terms) {
    const polyad_symmetric *a = &problem->core.tensor;
    const int64_t freedom = a->entries.extent[0] - a->dimension * pd_terms_rank(terms);
    double ratio = sqrt((double)pd_max(freedom, 1)) / terms->error;
    for (int64_t r = 0; r < axes->count; r++) {
        const polyad_tensor filter = pd_range(&axes->filters, 1, r, 1);
        ratio *= pow(axes->levels[r] / pd_norm(&filter), a->order / (double)axes->count);
    }
    return ratio;
}

// Each axis holds a source, so a term that is only likely is the better guess.
static polyad_status revise_without_floor(pd_symmetric_problem *problem, const pd_axes *axes,
                                          pd_rank_decision *decision) {
    const int64_t rank = pd_fit_terms(&decision->found);
    const int64_t clear = pd_significant_axes(axes, CLEAR);
    const int64_t likely = count_likely(axes, PURE);
    if (likely < pd_min(rank, axes->count))
        return POLYAD_OK;
    if (clear == axes->count)
        decision->is_doubtful = false;
    decision->is_doubtful |= likely > pd_max(clear, rank);
    return replace_terms(problem, axes, likely, decision);
}

// Only clear terms are taken, and none in so few directions that noise may look like one.
static polyad_status revise_with_floor(pd_symmetric_problem *problem, const pd_axes *axes,
                                       pd_rank_decision *decision) {
    const int64_t clear = pd_significant_axes(axes, CLEAR);
    if (axes->count >= (axes->order == 3 ? 6 : 3) &&
        clear >= pd_min(pd_fit_terms(&decision->found), axes->count))
        PD_TRY(replace_terms(problem, axes, clear, decision));
    decision->is_doubtful |= count_likely(axes, VERY_PURE) > pd_fit_terms(&decision->found);
    return POLYAD_OK;
}

polyad_status pd_reveal_terms(pd_symmetric_problem *problem, pd_rank_decision *decision) {
    const polyad_symmetric *a = &problem->core.tensor;
    const int64_t rank = pd_fit_terms(&decision->found);
    const int64_t n = directions_for(problem, rank);
    if (pd_is_complex(a->entries.type) || decision->choice == POLYAD_RANK_EXACT ||
        pd_cp_was_cancelled(&decision->found.fit) || !pd_is_unbalanced(problem) ||
        (rank > n && !decision->is_doubtful) || pd_noise_entries(a->order, n) < 1)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    pd_axes axes;
    PD_TRY(pd_axes_of(&scope, problem, n, &axes));
    // Noise on the tensor or on its channels would have filled all directions.
    if (problem->core.basis.data && n == a->dimension)
        return revise_without_floor(problem, &axes, decision);
    return whiteness(problem, &axes, &decision->found.fit.terms) < WHITE
               ? revise_with_floor(problem, &axes, decision)
               : POLYAD_OK;
}
