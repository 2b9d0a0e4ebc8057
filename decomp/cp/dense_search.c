#include "decomp/cp/dense_search.h"

#include "decomp/cp/als.h"
#include "decomp/cp/dense_target.h"
#include "decomp/cp/margin.h"
#include "decomp/cp/normal_equations.h"
#include "decomp/cp/sweep.h"
#include "decomp/tucker/subspace.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

// Starts fall into the same local minimum too, so more must agree where the error is more than
// noise, and again where other minima were seen.
enum {
    AGREEMENT_IN_NOISE = 2,
    AGREEMENT_WITH_PENCIL = 3,
    AGREEMENT_WITHOUT = 4,
    FURTHER_AGREEMENT = 2,
    MOST_STARTS = 60,
    MOST_IN_NOISE = 6,
    PATIENCE = 3,
    STEPS_WORTH_OF_SWEEPS = 15,
    MOST_SWEEPS = 200
};

// Beyond this Gauss-Newton steps converge no faster than the sweeps that follow, and cost more.
static const double LARGE_ERROR = 0.1;
static const double SAFE_MARGIN = 5;

typedef struct {
    const pd_core_problem *problem;
    pd_cp_target target;
    pd_observed data;
    pd_grouping groups;
    pd_remainder remainder;
    int64_t pencils; // of the informed starts, which come first
    bool is_from_pencil;
} searcher;

// From the pencil's start, a few sweeps are often all that it takes. From others, sweeps get the
// time of a few Gauss-Newton steps, since far from a minimum they gain more in it.
static polyad_status improve(void *context, const pd_gauss_newton_options *options,
                             pd_monitor *monitor, pd_terms *terms) {
    searcher *s = context;
    const int64_t rank = pd_terms_rank(terms);
    const double worth = STEPS_WORTH_OF_SWEEPS * pd_normal_equations_cycles(&s->target, rank) /
                         pd_sweep_cycles(&s->data, rank);
    const bool is_near = s->is_from_pencil || !isinf(terms->error);
    s->is_from_pencil = false;
    PD_TRY(pd_als(&s->data, (pd_constraints){0}, options,
                  is_near ? PATIENCE : (int64_t)fmin(PATIENCE + worth, MOST_SWEEPS), monitor,
                  terms));
    if (isinf(terms->error))
        PD_TRY(pd_fit_weights(&s->target, options->ridge, terms));
    else if (monitor->convergence.stop != POLYAD_STALLED && terms->error > 1e-4 * s->target.norm)
        return POLYAD_OK;
    return pd_gauss_newton(&s->target, options, monitor, terms);
}

// Near the leading singular vectors, as far as those go. Taken exactly, they would be a saddle
// point of many a structured tensor.
static polyad_status start_by_hosvd(const searcher *s, uint64_t seed, pd_terms *terms) {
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

static polyad_status start(void *context, int64_t index, uint64_t seed, pd_terms *terms) {
    searcher *s = context;
    s->is_from_pencil = index < s->pencils;
    return s->is_from_pencil
               ? pd_pencil_start(&s->data.input.tensor, &s->groups, seed, terms, &s->remainder)
               : start_by_hosvd(s, seed, terms);
}

// The squared error that white noise leaves in the core. Its spare directions hold the strongest
// noise that there is.
static double noise_in_core(const searcher *s) {
    const double entries = (double)polyad_tensor_size(s->problem->core);
    return fmax(s->problem->noise * (entries + (double)s->problem->cut_rows),
                s->remainder.variance * entries);
}

// The terms must stand far above their error, or above noise that accounts for it.
static polyad_status certify(void *context, const pd_terms *terms, bool *is_certain) {
    const searcher *s = context;
    double margin = 0;
    PD_TRY(pd_terms_margin(&s->target, &s->groups, terms, &margin));
    const double unexplained = sqrt(fmax(pow(terms->error, 2) - noise_in_core(s), 0));
    const double rest = s->remainder.strongest > 0
                            ? fmin(terms->error, PD_CLEAR_GAP * s->remainder.strongest)
                            : terms->error;
    *is_certain = margin > rest && margin > SAFE_MARGIN * unexplained;
    return POLYAD_OK;
}

static polyad_status start_again(searcher *s, bool has_pencil, pd_cp_search search,
                                 pd_cp_fit *best) {
    const int64_t starts = s->problem->options->starts;
    // Where terms only fit noise, few starts agree and none is worth much more than another.
    const bool is_in_noise = pow(best->terms.error, 2) < 3 * noise_in_core(s);
    s->pencils = has_pencil && is_in_noise; // other slices may show a weak term better
    search.informed = has_pencil + s->pencils;
    search.agreement = starts        ? 0
                       : is_in_noise ? AGREEMENT_IN_NOISE
                       : has_pencil  ? AGREEMENT_WITH_PENCIL
                                     : AGREEMENT_WITHOUT;
    search.fewest_starts = starts ? starts - 1 : 1;
    search.most_starts = (is_in_noise && has_pencil ? MOST_IN_NOISE : MOST_STARTS) - 1;
    PD_TRY(pd_cp_search_run(&search, best));
    if (starts || is_in_noise || best->restarts.starts_at_best == best->starts)
        return POLYAD_OK;
    search.informed = search.fewest_starts = 0;
    search.agreement += FURTHER_AGREEMENT;
    search.most_starts = MOST_STARTS - best->starts;
    return pd_cp_search_run(&search, best);
}

polyad_status pd_search_core(const pd_core_problem *problem, pd_cp_fit *best) {
    const int64_t rank = pd_terms_rank(&best->terms);
    searcher s = {.problem = problem, .target = pd_dense_target(problem->core)};
    s.data = pd_all_observed(problem->core, s.target.norm);
    s.groups = pd_group_modes(&s.target, rank);
    const bool has_pencil = pd_has_pencil(&s.groups, rank);
    s.pencils = has_pencil;
    const pd_cp_search search = {.target = &s.target,
                                 .monitor = problem->monitor,
                                 .ridge = problem->options->ridge,
                                 .seed = problem->options->seed,
                                 .start = start,
                                 .context = &s,
                                 .informed = 1,
                                 .improve = improve,
                                 .certify =
                                     has_pencil && !problem->options->starts ? certify : NULL,
                                 .enough = 100 * problem->precision * s.target.norm,
                                 .budget = &(pd_budget){.limit = PD_SEARCH_CYCLES}};
    PD_TRY(pd_cp_search_run(&search, best));
    const bool is_matrix = has_pencil && s.groups.extent[s.groups.by_size[2]] == 1;
    if (!is_matrix)
        PD_TRY(start_again(&s, has_pencil, search, best));
    if (best->restarts.convergence.stop == POLYAD_STALLED &&
        best->terms.error < LARGE_ERROR * s.target.norm && best->terms.error > search.enough)
        PD_TRY(pd_cp_finish(&search, best));
    return POLYAD_OK;
}
