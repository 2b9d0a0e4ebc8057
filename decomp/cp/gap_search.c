// With zeros for its gaps, a tensor is its observed share times the whole, plus noise. So the first
// start comes from that tensor's core. Each start opens under a ridge that shrinks to nothing, or
// the model could run away where nothing is observed.
#include "decomp/cp/gap_search.h"

#include "decomp/cp/als.h"
#include "decomp/cp/dense_search.h"
#include "decomp/cp/margin.h"
#include "decomp/cp/span.h"
#include "decomp/cp/sweep.h"
#include "tensor/dense/random.h"

#include <math.h>

enum {
    SPARE_TERMS = 2,
    ROUGH_SWEEPS = 3,
    ROUGH_STEPS = 30,
    AGREEMENT = 2,
    MOST_STARTS = 30
};

static const double SAFE_MARGIN = 2;

typedef struct {
    const pd_observed *data;
    pd_cp_target layout;
} searcher;

// A few sweeps find the subspaces, as power steps would.
static polyad_status find_core(const searcher *s, int64_t rank, uint64_t seed, pd_core *core) {
    PD_AUTO(pd_scope) scope = {0};
    pd_sweeper sweeper = {.data = s->data, .ignores_gaps = true};
    pd_terms wide = pd_terms_new(&scope, &s->layout, rank + SPARE_TERMS);
    PD_TRY(pd_sweeper_start(&scope, rank + SPARE_TERMS, &sweeper));
    pd_terms_randomize(&s->layout, seed, 0, &wide);
    for (int sweeps = 0; sweeps < ROUGH_SWEEPS; sweeps++)
        PD_TRY(pd_sweep(&sweeper, &wide));
    return pd_core_within_span(s->data, &wide, false, core);
}

static polyad_status start_from_core(void *context, int64_t index, uint64_t seed, pd_terms *terms) {
    (void)index;
    const int64_t rank = pd_terms_rank(terms);
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(pd_core) core = {0};
    PD_TRY(find_core(context, rank, seed, &core));
    const pd_cp_target inner = pd_layout_of(&core.tensor);
    pd_cp_fit small = {.terms = pd_terms_new(&scope, &inner, rank)};
    PD_TRY(scope.status);
    const pd_core_problem problem = {
        .core = &core.tensor,
        .precision = DBL_EPSILON,
        .options = &(polyad_cp_options){.starts = 1, .seed = pd_random_stream(seed, 0)},
        .monitor = {.control = {.tolerance = 1e-3, .max_iterations = ROUGH_STEPS}}};
    PD_TRY(pd_search_core(&problem, &small));
    return pd_terms_from_core(&core, &small.terms, terms);
}

// The fewer entries there are for each unknown, the longer the ridge stays.
static polyad_status open_under_ridge(const searcher *s, const pd_gauss_newton_options *options,
                                      pd_terms *terms) {
    const int64_t rank = pd_terms_rank(terms);
    const double share = s->data->share;
    const double scarcity = (1 - share) * (double)(rank * pd_target_rows(&s->layout)) / share /
                            (double)polyad_tensor_size(&s->data->input.tensor);
    PD_AUTO(pd_scope) scope = {0};
    pd_sweeper sweeper = {.data = s->data};
    PD_TRY(pd_sweeper_start(&scope, rank, &sweeper));
    const int sweeps = (int)fmin(200 * scarcity, 100);
    for (int done = 0; done < sweeps; done++) {
        sweeper.ridge =
            options->ridge + share * 1 * fmin(scarcity, 1) * pow(1e-2, (double)done / sweeps);
        PD_TRY(pd_check_interruption());
        PD_TRY(pd_sweep(&sweeper, terms));
        *options->cycles += pd_sweep_cycles(s->data, rank);
    }
    return POLYAD_OK;
}

static polyad_status improve(void *context, const pd_gauss_newton_options *options,
                             pd_monitor *monitor, pd_terms *terms) {
    const searcher *s = context;
    if (isinf(terms->error))
        PD_TRY(open_under_ridge(s, options, terms));
    PD_TRY(pd_alternate(s->data, options, monitor, terms));
    return POLYAD_OK;
}

polyad_status pd_search_with_gaps(const pd_observed *data, const polyad_cp_options *options,
                                  const pd_monitor *monitor, pd_cp_fit *best) {
    searcher s = {.data = data, .layout = pd_layout_of(&data->input.tensor)};
    const pd_grouping groups = pd_group_modes(&s.layout, pd_terms_rank(&best->terms));
    pd_cp_search search = {.target = &s.layout,
                           .monitor = *monitor,
                           .seed = options->seed,
                           .start = start_from_core,
                           .context = &s,
                           .informed = 1,
                           .improve = improve,
                           .enough = 100 * pd_epsilon(data->input.tensor.type) * data->input.norm,
                           .budget = &(pd_budget){.limit = PD_SEARCH_CYCLES}};
    PD_TRY(pd_cp_search_run(&search, best));
    double margin = 0;
    if (best->restarts.convergence.stop == POLYAD_CONVERGED && !options->starts)
        PD_TRY(pd_terms_margin(&s.layout, &groups, &best->terms, &margin));
    search.informed = 0;
    search.agreement = options->starts ? 0 : AGREEMENT;
    search.fewest_starts = options->starts ? options->starts - 1 : 2;
    search.most_starts = MOST_STARTS - 1;
    if (margin * sqrt(data->share) <= SAFE_MARGIN * best->terms.error)
        PD_TRY(pd_cp_search_run(&search, best));
    return best->restarts.convergence.stop == POLYAD_STALLED ? pd_cp_finish(&search, best)
                                                             : POLYAD_OK;
}
