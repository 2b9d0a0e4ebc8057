// Starts are tried on the core of the slices' leading right singular vectors. Each is a guess of C,
// from which the cross-products give the rest. It is fitted first to that core whitened, which has
// a model of the same kind, but one whose terms are alike in size and whose C is well conditioned.
#include "decomp/parafac2/search.h"

#include "decomp/parafac2/alternate.h"
#include "decomp/parafac2/signs.h"
#include "decomp/parafac2/steps.h"
#include "decomp/tucker/subspace.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    // While the error looks like noise, and while it does not.
    FIRST_AGREEMENT = 2,
    FIRST_STARTS = 4,
    LATER_AGREEMENT = 16,
    LATER_STARTS = 200,
    INFORMED_STARTS = 2,
    CP_SWEEPS = 20,
    MOST_SIGN_ROUNDS = 12
};

static const double OPENING_TOLERANCE = 1e-2, TRIAL_TOLERANCE = 1e-6;
static const double UNFITTED_RISE = 0.5; // the model takes up the rest
// Of the weakest direction's squares. Below it, noise cannot hide a wrong fit.
static const double FAINT_NOISE = 0.02;
// Where the peaks' overlaps vary, wrong signs can divide the error by this factor, or in few slices
// remove this share of the norm.
static const double MOST_GAIN_BY_SIGNS = 10, MOST_SHARE_BY_SIGNS = 0.05;

typedef struct {
    const pd_slices *slices;
    pd_slice_core core, white;
    double *spreads; // of the slices along each direction of the core
    pd_constraints constraints;
    double precision, allowance;
    pd_monitor monitor;
    pd_budget budget;
    int64_t started;
    bool keeps_signs;
    pd_terms small, other; // of a core
} problem;

static bool holds(const problem *p, int mode) {
    return pd_has_mode(p->constraints.nonnegative, mode);
}

// To a local minimum on a core, where C is free.
static polyad_status descend(const problem *p, const pd_slice_core *core,
                             const pd_gauss_newton_options *options, pd_monitor *monitor,
                             pd_terms *terms) {
    const pd_constraints of_a = {.nonnegative =
                                     p->constraints.nonnegative & POLYAD_MODE(PD_SLICE_MODE)};
    if (pd_terms_rank(terms) > PD_MOST_STEPPED_RANK)
        return pd_parafac2_alternate(&core->slices, of_a, options, monitor, terms);
    return pd_parafac2_steps(core, of_a.nonnegative, options, monitor, terms);
}

// Descends, and then again from new signs for as long as that helps: from those that C implies, and
// from single changes. Late starts also try a change that does not help at once.
static polyad_status descend_over_signs(problem *p, const pd_slice_core *core, double rival,
                                        pd_monitor *monitor) {
    const pd_slices *slices = &core->slices;
    const int64_t rank = pd_terms_rank(&p->small);
    pd_gauss_newton_options options = {
        .is_trial = true, .rival = rival, .cycles = &p->budget.spent};
    PD_TRY(descend(p, core, &options, monitor, &p->small));
    if (holds(p, PD_SLICE_MODE) || p->keeps_signs || rank == 1)
        return POLYAD_OK;
    for (int round = 0, failures = 0; round < MOST_SIGN_ROUNDS && failures < 2; round++) {
        if (p->small.error <= p->precision * slices->norm || pd_monitor_was_interrupted(monitor))
            break;
        const bool flips = round % 2;
        const bool insists = p->started > FIRST_STARTS;
        options.rival = p->small.error * (1 - 3 * monitor->control.tolerance);
        failures++;
        pd_terms_copy(&p->small, &p->other);
        PD_TRY(flips ? pd_flip_signs(slices, insists, &p->other)
                     : pd_complete_from_columns(slices, false, &p->other));
        p->budget.spent += (double)(flips ? rank : 2) * pd_projection_cycles(slices, rank);
        if (flips && !insists && p->other.error >= options.rival)
            continue;
        pd_monitor own = *monitor;
        PD_TRY(descend(p, core, &options, &own, &p->other));
        if (p->other.error < options.rival) {
            pd_terms_copy(&p->other, &p->small);
            *monitor = own;
            failures = 0;
        } else if (own.convergence.stop == POLYAD_CANCELLED) {
            monitor->convergence.stop = POLYAD_CANCELLED;
        }
    }
    return POLYAD_OK;
}

// If the profiles are orthogonal, the cross-products are a CP model with the factors conj(C) and C.
static polyad_status columns_of_cross_products(const pd_slices *white, uint64_t seed,
                                               const polyad_tensor *c) {
    const int64_t rank = c->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor products = pd_projected_new(&scope, white, rank);
    PD_TRY(scope.status);
    PD_TRY(pd_project_slices(white, &white->rows, &products));
    PD_AUTO(polyad_cp_model) model = {0};
    const polyad_cp_options options = {
        .starts = 1, .seed = seed, .control = {.tolerance = 1e-4, .max_iterations = CP_SWEEPS}};
    PD_TRY(polyad_cp(&products, rank, &options, &model));
    pd_copy(&model.factors[PD_COLUMN_MODE], c);
    return POLYAD_OK;
}

// Whitened, C is orthogonal if the profiles are, and seldom far from that. Every third start has
// positive weights, as most data do. Few slices can leave C far from orthogonal, so every other
// late start is wholly random.
static polyad_status guess(problem *p, int64_t index, uint64_t seed) {
    const pd_slices *white = &p->white.slices;
    const pd_parafac2_factors f = pd_parafac2_factors_of(white, &p->small);
    const bool is_positive = holds(p, PD_SLICE_MODE) || index % 3 == 0;
    if (index >= FIRST_STARTS && index % 2) {
        pd_random_normal(seed, &p->small.vectors);
        for (int64_t r = 0; r < f.a.extent[1]; r++)
            for (int64_t k = 0; holds(p, PD_SLICE_MODE) && k < white->count; k++)
                *pd_at(&f.a, k, r) = fabs(*pd_at(&f.a, k, r));
        pd_parafac2_normalize(white, &p->small);
        for (int64_t r = 0; r < f.a.extent[1]; r++)
            p->small.weights[r] = 1;
        return POLYAD_OK;
    }
    if (index < INFORMED_STARTS)
        PD_TRY(columns_of_cross_products(white, seed, &f.c));
    else
        pd_random_normal(seed, &f.c);
    PD_TRY(pd_orthonormalize(&f.c, &f.c));
    return pd_complete_from_columns(white, is_positive, &p->small);
}

static polyad_status start(void *context, int64_t index, uint64_t seed, pd_terms *terms) {
    (void)index; // which begins again in the second stage
    problem *p = context;
    pd_monitor monitor = {.control = {.tolerance = OPENING_TOLERANCE,
                                      .max_iterations = p->monitor.control.max_iterations}};
    PD_TRY(guess(p, p->started++, seed));
    PD_TRY(descend_over_signs(p, &p->white, INFINITY, &monitor));
    PD_TRY(pd_from_slice_core(&p->white, &p->small, &p->other));
    const polyad_tensor coloured = pd_parafac2_factors_of(&p->core.slices, &p->other).c;
    pd_scale_mode(&coloured, 0, p->spreads, &coloured);
    pd_parafac2_normalize(&p->core.slices, &p->other);
    return pd_from_slice_core(&p->core, &p->other, terms);
}

static polyad_status improve(void *context, const pd_gauss_newton_options *options,
                             pd_monitor *monitor, pd_terms *terms) {
    problem *p = context;
    if (!options->is_trial)
        return pd_parafac2_alternate(p->slices, p->constraints, options, monitor, terms);
    monitor->control.tolerance = fmax(monitor->control.tolerance, TRIAL_TOLERANCE);
    PD_TRY(pd_into_slice_core(&p->core, terms, &p->small));
    PD_TRY(descend_over_signs(p, &p->core, options->rival, monitor));
    PD_TRY(pd_from_slice_core(&p->core, &p->small, terms));
    if (!holds(p, PD_COLUMN_MODE))
        return POLYAD_OK;
    const pd_cp_target layout = pd_slices_layout(p->slices, pd_terms_rank(terms));
    pd_orient_terms(&layout, p->constraints, terms);
    return pd_parafac2_alternate(p->slices, p->constraints, options, monitor, terms);
}

// The squared error within the core that noise like that outside it may leave; 0 if none is
// outside. The noise has the degrees of freedom of the cross-products less the unknowns, and it
// also raises each squared singular value of a slice by its variance for each row.
static double allowance_for_noise(const problem *p) {
    const pd_slices *slices = p->slices;
    const double rank = (double)p->core.basis.extent[1];
    const double count = (double)slices->count;
    const double columns = (double)slices->rows.extent[1];
    const double parts = (double)pd_parts(slices->rows.type);
    const double cut = ((double)slices->rows.extent[0] - rank) * (columns - rank);
    if (cut == 0)
        return 0;
    const double variance = pow(p->core.slices.outside, 2) / cut;
    const double spare = parts == 1 ? (count - 3) * rank / 2 : count * (rank - 1) - 3 * rank + 1;
    const double freedom =
        fmax(0, spare * (rank - 1)) + (holds(p, PD_COLUMN_MODE) ? columns * rank / 4 : 0);
    double allowance = variance / parts * (freedom + 2 * sqrt(2 * freedom));
    for (int64_t k = 0; k < slices->count; k++) {
        const double rise = variance * ((double)(slices->first[k + 1] - slices->first[k]) - rank);
        for (int64_t r = 0; r < p->core.values.extent[1]; r++) {
            const double value = *pd_at(&p->core.values, k, r);
            allowance += UNFITTED_RISE * pow(value - sqrt(fmax(value * value - rise, 0)), 2);
        }
    }
    return allowance;
}

static polyad_status is_within_noise(void *context, const pd_terms *terms, bool *is_within) {
    const problem *p = context;
    *is_within = pow(terms->error, 2) - pow(p->core.slices.outside, 2) < p->allowance;
    return POLYAD_OK;
}

// Where peaks hardly overlap, the error cannot tell an amount from its negative with the peak
// upside down, and the search picks signs to fit noise and the changes of overlap. The peaks can
// tell.
static polyad_status turn_peaks_upright(problem *p, pd_cp_fit *best) {
    if (holds(p, PD_SLICE_MODE) || pd_is_complex(p->slices->rows.type) || pd_cp_was_cancelled(best))
        return POLYAD_OK;
    const int64_t rank = pd_terms_rank(&best->terms);
    const pd_cp_target layout = pd_slices_layout(p->slices, rank);
    PD_AUTO(pd_scope) scope = {0};
    pd_terms upright = pd_terms_new(&scope, &layout, rank);
    PD_TRY(scope.status);
    pd_terms_copy(&best->terms, &upright);
    PD_TRY(pd_sign_by_peaks(p->slices, &upright, &p->keeps_signs));
    if (!p->keeps_signs)
        return POLYAD_OK;
    const pd_gauss_newton_options options = {
        .is_trial = true, .rival = INFINITY, .cycles = &p->budget.spent};
    pd_monitor monitor = p->monitor;
    upright.error = INFINITY;
    PD_TRY(improve(p, &options, &monitor, &upright));
    if (monitor.convergence.stop == POLYAD_CANCELLED) {
        best->restarts.convergence.stop = POLYAD_CANCELLED;
    } else if (upright.error <= fmax(MOST_GAIN_BY_SIGNS * best->terms.error,
                                     MOST_SHARE_BY_SIGNS * p->slices->norm)) {
        pd_terms_copy(&upright, &best->terms);
        best->restarts.convergence = monitor.convergence;
    }
    return POLYAD_OK;
}

static polyad_status make_cores(pd_scope *scope, int64_t rank, problem *p) {
    PD_AUTO(polyad_tensor) leading = {0};
    PD_AUTO(polyad_tensor) values = {0};
    PD_TRY(
        pd_leading_subspace(&p->slices->rows, 1, (pd_truncation){.rank = rank}, &leading, &values));
    PD_TRY(pd_slice_core_of(scope, p->slices, &leading, &p->core));
    pd_slices white = {.count = p->slices->count,
                       .first = p->core.slices.first,
                       .rows = pd_scope_copy(scope, leading.type, &p->core.slices.rows)};
    const polyad_tensor identity = pd_scope_matrix(scope, leading.type, rank, rank);
    const pd_cp_target layout = pd_slices_layout(&white, rank);
    p->small = pd_terms_new(scope, &layout, rank);
    p->other = pd_terms_new(scope, &layout, rank);
    p->spreads = pd_scope_array(scope, rank, sizeof *p->spreads);
    PD_TRY(scope->status);
    pd_normalize_columns(&white.rows, p->spreads);
    white.norm = pd_norm(&white.rows);
    pd_set_identity(&identity);
    return pd_slice_core_of(scope, &white, &identity, &p->white);
}

polyad_status pd_parafac2_search(const pd_slices *slices, pd_constraints constraints,
                                 const polyad_parafac2_options *options, double precision,
                                 const pd_monitor *monitor, pd_cp_fit *best) {
    const int64_t rank = pd_terms_rank(&best->terms);
    PD_AUTO(pd_scope) scope = {0};
    problem p = {.slices = slices,
                 .constraints = constraints,
                 .precision = fmax(precision, 1e-13),
                 .monitor = *monitor,
                 .budget = {.limit = PD_SEARCH_CYCLES}};
    PD_TRY(make_cores(&scope, rank, &p));
    const pd_cp_target layout = pd_slices_layout(slices, rank);
    pd_cp_search search = {.target = &layout,
                           .monitor = *monitor,
                           .seed = options->seed,
                           .start = start,
                           .improve = improve,
                           .context = &p,
                           .informed = INT64_MAX,
                           .enough = p.precision * slices->norm,
                           .agreement = options->starts ? 0 : FIRST_AGREEMENT,
                           .fewest_starts = options->starts ? options->starts : FIRST_AGREEMENT,
                           .most_starts = FIRST_STARTS,
                           .budget = &p.budget};
    p.allowance = allowance_for_noise(&p);
    if (!options->starts && p.allowance < FAINT_NOISE * pow(p.spreads[rank - 1], 2))
        search.certify = is_within_noise;
    PD_TRY(pd_cp_search_run(&search, best));
    if (!options->starts) {
        PD_TRY(is_within_noise(&p, &best->terms, &best->is_certain));
        search.certify = is_within_noise;
        search.agreement = LATER_AGREEMENT;
        search.fewest_starts = 0;
        search.most_starts = LATER_STARTS;
        PD_TRY(pd_cp_search_run(&search, best));
    }
    PD_TRY(turn_peaks_upright(&p, best));
    return pd_cp_finish(&search, best);
}
