// CP of a dense tensor. If it is complete and free, the starts are tried on its Tucker core, which
// is far smaller, and the best is finished on the tensor itself.
#include "decomp/cp/als.h"
#include "decomp/cp/consistency.h"
#include "decomp/cp/dense_search.h"
#include "decomp/cp/determined.h"
#include "decomp/cp/distinct.h"
#include "decomp/cp/model.h"
#include "decomp/cp/residual.h"
#include "decomp/cp/runaway.h"
#include "decomp/cp/span.h"
#include "decomp/cp/sweep_search.h"
#include "decomp/notes.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    DEFAULT_SWEEPS = 5000,
    SPARE_DIRECTIONS = 2
};

static const double NOISELESS = 1e-6;
static const double CORE_TOLERANCE = 1e-5; // where the sweeps that follow move the terms anyway

static polyad_status fit_complete(const pd_observed *data, const polyad_cp_options *options,
                                  const pd_monitor *monitor, pd_cp_fit *best) {
    const pd_dense_input *input = &data->input;
    const polyad_tensor *x = &input->tensor;
    const int64_t rank = pd_terms_rank(&best->terms);
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(pd_core) core = {0};
    PD_TRY(pd_compress(x, rank, SPARE_DIRECTIONS, &core));
    const pd_cp_target layout = pd_layout_of(x);
    const pd_cp_target inner = pd_layout_of(&core.tensor);
    pd_cp_fit small = {.terms = pd_terms_new(&scope, &inner, rank)};
    PD_TRY(scope.status);
    const int64_t cut_entries = polyad_tensor_size(x) - polyad_tensor_size(&core.tensor);
    const double outside =
        fmax(0, pd_error_from_squares(x->type, pow(input->norm, 2) - pow(pd_norm(&core.tensor), 2),
                                      input->norm)) *
        input->norm;
    pd_core_problem problem = {.core = &core.tensor,
                               .precision = pd_epsilon(x->type),
                               .noise = cut_entries ? outside * outside / (double)cut_entries : 0,
                               .cut_rows = pd_target_rows(&layout) - pd_target_rows(&inner),
                               .options = options,
                               .monitor = *monitor};
    if (outside > 0)
        problem.monitor.control.tolerance = fmax(monitor->control.tolerance, CORE_TOLERANCE);
    PD_TRY(pd_search_core(&problem, &small));
    pd_terms terms = best->terms;
    PD_TRY(pd_terms_from_core(&core, &small.terms, &terms));
    if (outside > 0 && !pd_is_single(x->type))
        terms.error = hypot(outside, small.terms.error);
    else
        PD_TRY(pd_measure_terms(data, &terms));
    pd_core_free(&core);

    pd_monitor finish = {.control = monitor->control, .convergence = small.restarts.convergence};
    PD_TRY(pd_alternate(data, (pd_constraints){0},
                        &(pd_gauss_newton_options){.ridge = options->ridge, .cycles = &(double){0}},
                        &finish, &terms));
    *best = small;
    best->terms = terms;
    best->restarts.convergence = finish.convergence;
    return POLYAD_OK;
}

static polyad_status fit_zeros(const pd_cp_target *layout, const polyad_cp_options *options,
                               pd_terms *terms) {
    pd_fill(0, &terms->vectors);
    if (options->fixed)
        PD_TRY(pd_terms_from_start(layout, options->start, options->fixed, INFINITY, terms));
    return POLYAD_OK;
}

// Also says whether some term lies mostly in the gaps.
static polyad_status fit(const pd_observed *data, pd_constraints constraints,
                         const polyad_cp_options *options, const pd_monitor *monitor,
                         pd_cp_fit *best, bool *has_hidden_term) {
    const pd_cp_target layout = pd_layout_of(&data->input.tensor);
    *best = (pd_cp_fit){.terms = best->terms};
    if (data->input.norm == 0)
        PD_TRY(fit_zeros(&layout, options, &best->terms));
    else if (data->has_gaps || constraints.nonnegative || options->start)
        PD_TRY(pd_search_by_sweeps(data, constraints, options, monitor, best));
    else
        PD_TRY(fit_complete(data, options, monitor, best));
    if (data->input.norm > 0 && isinf(best->terms.error)) { // it was cancelled before any sweep
        PD_TRY(pd_make_feasible(&layout, constraints, &best->terms));
        PD_TRY(pd_measure_terms(data, &best->terms));
    }
    return pd_has_hidden_term(data, &best->terms, has_hidden_term);
}

polyad_status polyad_cp(const polyad_tensor *x, int64_t rank, const polyad_cp_options *options,
                        polyad_cp_model *model) {
    polyad_cp_options settings = options ? *options : (polyad_cp_options){0};
    PD_REQUIRE_POINTER(model);
    PD_TRY(pd_check_tensor("x", x));
    PD_REQUIRE(x->order >= 2, "CP needs a tensor of order 2 or more, but x is %s", PD_SHAPE(x));
    PD_REQUIRE(rank >= 1 && rank <= PD_MOST_TERMS, "the rank must be 1 to %d, not %" PRId64,
               PD_MOST_TERMS, rank);
    PD_REQUIRE(settings.starts >= 0, "the number of starts is %" PRId64, settings.starts);

    pd_constraints constraints;
    PD_TRY(pd_constraints_of(x, rank, &settings, &constraints));
    pd_monitor monitor;
    PD_TRY(pd_monitor_start(&settings.control, pd_is_single(x->type) ? 1e-6 : 1e-9, DEFAULT_SWEEPS,
                            &monitor));
    PD_AUTO(pd_scope) scope = {0};
    pd_observed data;
    PD_TRY(pd_weighted_of(&scope, x, settings.weights, &data));
    const pd_cp_target layout = pd_layout_of(x);
    pd_cp_fit best = {.terms = pd_terms_new(&scope, &layout, rank)};
    PD_TRY(scope.status);
    bool has_hidden_term = false;
    PD_TRY(fit(&data, constraints, &settings, &monitor, &best, &has_hidden_term));
    // If the least error hides a term in the gaps, the search is repeated under a ridge.
    double own_ridge = 0;
    if (has_hidden_term && settings.ridge == 0 && !settings.start && !pd_cp_was_cancelled(&best) &&
        best.terms.error > NOISELESS * data.input.norm) {
        polyad_cp_options damped = settings;
        own_ridge = damped.ridge = pd_prior_ridge(&data, &best.terms) * data.weight_unit;
        PD_TRY(fit(&data, constraints, &damped, &monitor, &best, &has_hidden_term));
    }
    PD_AUTO(polyad_cp_model) found = {
        .relative_error = data.input.norm > 0 ? best.terms.error / data.input.norm : 0,
        .convergence = best.restarts.convergence,
        .nonnegative = (settings.nonnegative | settings.unimodal) & pd_modes_below(x->order),
        .starts = best.starts,
        .starts_at_best = best.restarts.starts_at_best};
    PD_TRY(pd_core_consistency(&data, &best.terms, &found.core_consistency));
    PD_TRY(pd_cp_export(&layout, constraints, &best.terms, data.input.unit, x->type, &found));
    if (own_ridge > 0)
        PD_TRY(pd_note(&found.notes, POLYAD_NOTE_DAMPED,
                       "The least error needs terms that lie mostly where entries are missing, so "
                       "the fit has a ridge of %.2g.",
                       own_ridge));
    PD_TRY(pd_cp_note_search(&best, &found.notes));
    PD_TRY(pd_note_undetermined(&data, &best.terms, has_hidden_term, &settings, &found));
    PD_TRY(pd_note_indistinct_terms(&data, &best.terms, &settings, &found.notes));
    PD_HAND_OVER(found, model);
    return POLYAD_OK;
}
