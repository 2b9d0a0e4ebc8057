#include "decomp/cp/dense_search.h"

#include "decomp/cp/als.h"
#include "decomp/cp/dense_target.h"
#include "decomp/cp/margin.h"
#include "decomp/tucker/subspace.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

// Random starts fall into local minima, and into the same one too, so more of them must agree.
enum {
    AGREEMENT_WITH_PENCIL = 2,
    AGREEMENT_WITHOUT = 4,
    MOST_STARTS = 60,
    MOST_IN_NOISE = 6,
    PATIENCE = 3
};

// Beyond this Gauss-Newton steps converge no faster than the sweeps that follow, and cost more.
static const double LARGE_ERROR = 0.1;
static const double SAFE_MARGIN = 5;

typedef struct {
    pd_cp_target target;
    pd_observed data;
    pd_grouping groups;
} searcher;

static polyad_status start_by_pencil(void *context, int64_t index, uint64_t seed, pd_terms *terms) {
    (void)index;
    const searcher *s = context;
    return pd_pencil_start(&s->data.input.tensor, &s->groups, seed, terms);
}

// From so good a start, a few sweeps are often all that it takes.
static polyad_status improve_pencil(void *context, const pd_gauss_newton_options *options,
                                    pd_monitor *monitor, pd_terms *terms) {
    const searcher *s = context;
    PD_TRY(pd_als(&s->data, options, PATIENCE, monitor, terms));
    if (isinf(terms->error))
        PD_TRY(pd_fit_weights(&s->target, options->ridge, terms));
    else if (monitor->convergence.stop != POLYAD_STALLED && terms->error > 1e-4 * s->target.norm)
        return POLYAD_OK;
    return pd_gauss_newton(&s->target, options, monitor, terms);
}

// Near the leading singular vectors, as far as those go. Taken exactly, they would be a saddle
// point of many a structured tensor.
static polyad_status start_by_hosvd(void *context, int64_t index, uint64_t seed, pd_terms *terms) {
    (void)index;
    const searcher *s = context;
    pd_terms_randomize(&s->target, seed, 0, terms);
    for (int n = 0; n < s->target.factors; n++) {
        PD_AUTO(polyad_tensor) vectors = {0};
        PD_AUTO(polyad_tensor) values = {0};
        const int64_t rank = pd_terms_rank(terms);
        PD_TRY(pd_leading_subspace(&s->data.input.tensor, n,
                                   (pd_truncation){.rank = rank, .roughly = rank}, &vectors,
                                   &values));
        const polyad_tensor factor = pd_factor_of(&s->target, &terms->vectors, n);
        const polyad_tensor leading = pd_range(&factor, 1, 0, vectors.extent[1]);
        pd_map_tensors(PD_COMBINE, 0.01, &leading, 1, &vectors, &leading);
    }
    pd_terms_normalize(&s->target, terms);
    return POLYAD_OK;
}

// The squared error that white noise leaves in the core. Its spare directions hold the strongest
// noise that there is.
static double noise_in_core(const pd_core_problem *problem) {
    return problem->noise * ((double)polyad_tensor_size(problem->core) + (double)problem->cut_rows);
}

// Whether the terms stand so far above their error, or above noise that accounts for it, that no
// other start can do better.
static polyad_status is_certain(const pd_core_problem *problem, const searcher *s,
                                const pd_cp_fit *best, bool *answer) {
    const double error = best->terms.error;
    double margin = 0;
    if (best->restarts.convergence.stop == POLYAD_CONVERGED)
        PD_TRY(pd_terms_margin(&s->target, &s->groups, &best->terms, &margin));
    const double unexplained = sqrt(fmax(error * error - noise_in_core(problem), 0));
    *answer = margin > SAFE_MARGIN * unexplained && margin > error;
    return POLYAD_OK;
}

polyad_status pd_search_core(const pd_core_problem *problem, pd_cp_fit *best) {
    const int64_t rank = pd_terms_rank(&best->terms);
    const int64_t starts = problem->options->starts;
    searcher s = {.target = pd_dense_target(problem->core)};
    s.data = pd_all_observed(problem->core, s.target.norm);
    s.groups = pd_group_modes(&s.target, rank);
    const bool has_pencil = pd_has_pencil(&s.groups, rank);
    pd_cp_search search = {.target = &s.target,
                           .monitor = problem->monitor,
                           .seed = problem->options->seed,
                           .start = has_pencil ? start_by_pencil : start_by_hosvd,
                           .context = &s,
                           .informed = 1,
                           .improve = has_pencil ? improve_pencil : NULL,
                           .enough = 100 * problem->precision * s.target.norm,
                           .budget = &(pd_budget){.limit = PD_SEARCH_CYCLES}};
    PD_TRY(pd_cp_search_run(&search, best));
    bool is_settled = best->terms.error <= search.enough ||
                      (has_pencil && s.groups.extent[s.groups.by_size[2]] == 1);
    if (has_pencil && !is_settled && !starts)
        PD_TRY(is_certain(problem, &s, best, &is_settled));
    search.improve = NULL;
    search.start = start_by_hosvd;
    search.informed = has_pencil;
    search.agreement = starts ? 0 : has_pencil ? AGREEMENT_WITH_PENCIL : AGREEMENT_WITHOUT;
    search.fewest_starts = starts ? starts - 1 : 1;
    // Where terms only fit noise, no two starts agree and none is worth much more than another.
    const bool is_in_noise = pow(best->terms.error, 2) < 3 * noise_in_core(problem);
    search.most_starts = (is_in_noise && has_pencil ? MOST_IN_NOISE : MOST_STARTS) - 1;
    if (!is_settled)
        PD_TRY(pd_cp_search_run(&search, best));
    if (best->restarts.convergence.stop == POLYAD_STALLED &&
        best->terms.error < LARGE_ERROR * s.target.norm && best->terms.error > search.enough)
        PD_TRY(pd_cp_finish(&search, best));
    return POLYAD_OK;
}
