// With zeros for its gaps, a tensor is its observed share times the whole, plus noise. So the first
// start comes from that tensor's core, without constraints. Each start opens under a ridge that
// shrinks to nothing, or the model could run away where nothing is observed.
#include "decomp/cp/sweep_search.h"

#include "decomp/cp/als.h"
#include "decomp/cp/dense_search.h"
#include "decomp/cp/margin.h"
#include "decomp/cp/runaway.h"
#include "decomp/cp/span.h"
#include "decomp/cp/sweep.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    SPARE_TERMS = 2,
    ROUGH_SWEEPS = 3,
    ROUGH_STEPS = 30,
    AGREEMENT = 2,
    KINDS_OF_START = 3,
    MOST_THAT_GAIN_LITTLE = 7,
    MOST_STARTS = 30
};

static const double LITTLE_GAIN = 0.02;
static const double AMPLE = 0.01; // the scarcity below which a ridge only hides weak terms

typedef struct {
    const pd_observed *data;
    pd_constraints constraints;
    const polyad_cp_model *start; // or NULL
    int64_t started;              // from it
    bool is_given;                // the start at hand is the caller's, whole
    pd_cp_target layout;
    double scarcity;   // the unknowns for each observed entry, times the missing share
    double next_value; // of the first core, beyond the rank; 0 if it has none
} searcher;

// A few sweeps find the subspaces, as power steps would.
static polyad_status find_core(const searcher *s, int64_t rank, uint64_t seed, pd_core *core) {
    if (!s->data->has_gaps)
        return pd_compress(&s->data->input.tensor, rank, SPARE_TERMS, core);
    PD_AUTO(pd_scope) scope = {0};
    pd_sweeper sweeper = {.data = s->data, .ignores_gaps = true};
    pd_terms wide = pd_terms_new(&scope, &s->layout, rank + SPARE_TERMS);
    PD_TRY(pd_sweeper_start(&scope, rank + SPARE_TERMS, &sweeper));
    pd_terms_randomize(&s->layout, seed, 0, &wide);
    for (int sweeps = 0; sweeps < ROUGH_SWEEPS; sweeps++)
        PD_TRY(pd_sweep(&sweeper, &wide));
    return pd_core_within_span(s->data, &wide, false, core);
}

static polyad_status start_from_core(searcher *s, uint64_t seed, pd_terms *terms) {
    const int64_t rank = pd_terms_rank(terms);
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(pd_core) core = {0};
    PD_AUTO(pd_core) tighter = {0};
    PD_TRY(find_core(s, rank, seed, &core));
    PD_TRY(pd_compress(&core.tensor, rank, 1, &tighter));
    s->next_value = tighter.next_value;
    const pd_cp_target inner = pd_layout_of(&core.tensor);
    pd_cp_fit small = {.terms = pd_terms_new(&scope, &inner, rank)};
    PD_TRY(scope.status);
    const pd_core_problem problem = {
        .core = &core.tensor,
        .precision = DBL_EPSILON,
        .options = &(polyad_cp_options){.starts = 1, .seed = pd_random_stream(seed, 0)},
        .monitor = {.control = {.tolerance = s->data->has_gaps ? 1e-3 : 1e-5,
                                .max_iterations = ROUGH_STEPS}}};
    PD_TRY(pd_search_core(&problem, &small));
    return pd_terms_from_core(&core, &small.terms, terms);
}

// The first takes all that the caller gave, and later ones the fixed modes alone. The vectors that
// are drawn then adapt to those, before a sweep could overwrite them.
static polyad_status start_from_caller(searcher *s, int64_t index, uint64_t seed, pd_terms *terms) {
    const polyad_mode_set given = index == 0 ? pd_modes_given(s->start) : s->constraints.fixed;
    pd_terms_randomize(&s->layout, seed, 0, terms);
    PD_TRY(pd_terms_from_start(&s->layout, s->start, given, s->data->input.unit, terms));
    s->is_given = given == pd_modes_below(s->layout.factors);
    if (s->is_given || given == s->constraints.fixed)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    pd_sweeper sweeper = {.data = s->data, .constraints = {.fixed = given}};
    PD_TRY(pd_sweeper_start(&scope, pd_terms_rank(terms), &sweeper));
    for (int sweeps = 0; sweeps < ROUGH_SWEEPS; sweeps++)
        PD_TRY(pd_sweep(&sweeper, terms));
    return POLYAD_OK;
}

static polyad_status start(void *context, int64_t index, uint64_t seed, pd_terms *terms) {
    (void)index;
    searcher *s = context;
    return s->start ? start_from_caller(s, s->started++, seed, terms)
                    : start_from_core(s, seed, terms);
}

// The fewer entries there are for each unknown, the longer the ridge stays.
static polyad_status open_under_ridge(const searcher *s, const pd_gauss_newton_options *options,
                                      pd_terms *terms) {
    const int64_t rank = pd_terms_rank(terms);
    const double share = s->data->share;
    PD_AUTO(pd_scope) scope = {0};
    pd_sweeper sweeper = {.data = s->data, .constraints = s->constraints};
    PD_TRY(pd_sweeper_start(&scope, rank, &sweeper));
    const int sweeps = (int)fmin(200 * (s->scarcity - AMPLE), 100);
    for (int done = 0; done < sweeps; done++) {
        sweeper.ridge =
            options->ridge + share * fmin(s->scarcity, 1) * pow(1e-2, (double)done / sweeps);
        PD_TRY(pd_check_interruption());
        PD_TRY(pd_sweep(&sweeper, terms));
        *options->cycles += pd_sweep_cycles(s->data, rank);
    }
    return POLYAD_OK;
}

static polyad_status improve(void *context, const pd_gauss_newton_options *options,
                             pd_monitor *monitor, pd_terms *terms) {
    searcher *s = context;
    if (isinf(terms->error))
        pd_orient_terms(&s->layout, s->constraints, terms);
    if (isinf(terms->error) && !s->is_given && s->scarcity > AMPLE)
        PD_TRY(open_under_ridge(s, options, terms));
    s->is_given = false;
    return pd_alternate(s->data, s->constraints, options, monitor, terms);
}

// The terms must stand far above their error, or above all else in the tensor. Few entries can be
// fitted well by wrong terms, so they need a wider margin.
static polyad_status certify(void *context, const pd_terms *terms, bool *is_certain) {
    const searcher *s = context;
    const int64_t rank = pd_terms_rank(terms);
    const pd_grouping groups = pd_group_modes(&s->layout, rank);
    double margin = 0;
    PD_TRY(pd_terms_margin(&s->layout, &groups, terms, &margin));
    margin /= fmax(1, pd_excess_size(s->data, terms)) * (PD_CLEAR_GAP + 50 * s->scarcity);
    *is_certain = margin * sqrt(s->data->share) > terms->error ||
                  (s->next_value > 0 && margin > s->next_value);
    return POLYAD_OK;
}

static polyad_status start_again(const pd_observed *data, const polyad_cp_options *options,
                                 pd_cp_search search, pd_cp_fit *best) {
    const double first_loss = best->restarts.loss;
    search.informed = options->fixed ? INT64_MAX : 0; // other starts change the rank
    search.agreement = options->starts ? 0 : AGREEMENT;
    search.fewest_starts = options->starts ? options->starts - 1 : KINDS_OF_START;
    search.most_starts = MOST_THAT_GAIN_LITTLE - 1;

    PD_TRY(pd_cp_search_run(&search, best));
    // Where terms only fit noise, no two starts agree and none is worth much more than another.
    search.fewest_starts = 0;
    search.most_starts = MOST_STARTS - best->starts;
    const bool has_run_away = pd_excess_size(data, &best->terms) > PD_RUNAWAY_SIZE;
    if (has_run_away)
        search.agreement += best->restarts.starts_at_best;
    if (!options->starts &&
        (has_run_away ||
         (best->is_unconfirmed && best->restarts.loss < (1 - LITTLE_GAIN) * first_loss)))
        PD_TRY(pd_cp_search_run(&search, best));
    return POLYAD_OK;
}

polyad_status pd_search_by_sweeps(const pd_observed *data, pd_constraints constraints,
                                  const polyad_cp_options *options, const pd_monitor *monitor,
                                  pd_cp_fit *best) {
    const polyad_tensor *x = &data->input.tensor;
    const polyad_mode_set all = pd_modes_below(x->order);
    const polyad_mode_set given = pd_modes_given(options->start);
    const bool is_linear = __builtin_popcount(all & ~constraints.fixed) == 1;
    searcher s = {.data = data,
                  .constraints = constraints,
                  .start = given ? options->start : NULL,
                  .layout = pd_layout_of(x)};
    if (!is_linear)
        s.scarcity = (double)(pd_terms_rank(&best->terms) * pd_target_rows(&s.layout)) *
                     (1 / data->count - 1 / (double)polyad_tensor_size(x));
    const pd_cp_search search = {.target = &s.layout,
                                 .monitor = *monitor,
                                 .ridge = options->ridge / data->weight_unit,
                                 .seed = options->seed,
                                 .start = start,
                                 .context = &s,
                                 .informed = 1,
                                 .improve = improve,
                                 .certify = options->starts ? NULL : certify,
                                 .enough = 100 * pd_epsilon(x->type) * data->input.norm,
                                 .budget = &(pd_budget){.limit = PD_SEARCH_CYCLES}};
    PD_TRY(pd_cp_search_run(&search, best));
    if (options->starts || (given != all && !is_linear))
        PD_TRY(start_again(data, options, search, best));
    return best->restarts.convergence.stop == POLYAD_STALLED ? pd_cp_finish(&search, best)
                                                             : POLYAD_OK;
}
