// Direct fitting (Kiers, ten Berge and Bro 1999): the best projections for the terms, and then a
// sweep of CP on the tensor of the P_k' X_k. That finds the span of C quickly and all else slowly,
// so Gauss-Newton steps within the span do the rest. Where they cannot, sweeps are extrapolated.
#include "decomp/parafac2/alternate.h"

#include "decomp/cp/sweep.h"
#include "decomp/parafac2/steps.h"

#include <math.h>

enum {
    PACE_SWEEPS = 16, // over which a trial's pace is judged
    LONGEST_TRIAL = 400,
    MOST_STEPS = 50
};

static polyad_status step_within_span(const pd_slices *slices, bool is_nonnegative,
                                      double tolerance, double *cycles, pd_terms *terms) {
    const polyad_tensor c = pd_parafac2_factors_of(slices, terms).c;
    PD_AUTO(pd_scope) scope = {0};
    pd_slice_core core;
    PD_TRY(pd_slice_core_of(&scope, slices, &c, &core));
    const pd_cp_target layout = pd_slices_layout(&core.slices, c.extent[1]);
    pd_terms small = pd_terms_new(&scope, &layout, c.extent[1]);
    PD_TRY(scope.status);
    pd_monitor monitor = {.control = {.tolerance = tolerance, .max_iterations = MOST_STEPS}};
    PD_TRY(pd_into_slice_core(&core, terms, &small));
    PD_TRY(pd_parafac2_steps(&core, is_nonnegative, &(pd_gauss_newton_options){.cycles = cycles},
                             &monitor, &small));
    return pd_from_slice_core(&core, &small, terms);
}

polyad_status pd_parafac2_alternate(const pd_slices *slices, pd_constraints constraints,
                                    const pd_gauss_newton_options *options, pd_monitor *monitor,
                                    pd_terms *terms) {
    const int64_t rank = pd_terms_rank(terms);
    const pd_cp_target layout = pd_slices_layout(slices, rank);
    const double tolerance = monitor->control.tolerance;
    const double rounding = 32 * DBL_EPSILON * slices->norm;
    const bool takes_steps =
        !pd_has_mode(constraints.nonnegative, PD_COLUMN_MODE) && rank <= PD_MOST_STEPPED_RANK;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor projected = pd_projected_new(&scope, slices, rank);
    const polyad_tensor projections =
        pd_scope_matrix(&scope, layout.type, slices->rows.extent[0], rank);
    pd_terms swept = pd_terms_new(&scope, &layout, rank);
    pd_terms previous = pd_terms_new(&scope, &layout, rank);
    PD_TRY(scope.status);
    const pd_observed data = pd_all_observed(&projected, slices->norm);
    pd_sweeper sweeper = {.data = &data, .constraints = constraints};
    PD_TRY(pd_sweeper_start(&scope, rank, &sweeper));
    PD_TRY(pd_make_feasible(&layout, constraints, terms));
    PD_TRY(pd_fit_projections(slices, terms, &projections));
    double earlier = INFINITY;
    double fall = terms->error > rounding;
    for (int64_t sweeps = 1, streak = 0; pd_monitor_continue(monitor, fall); sweeps++) {
        const double before = terms->error;
        pd_terms_copy(terms, &swept);
        PD_TRY(pd_project_slices(slices, &projections, &projected));
        PD_TRY(pd_sweep(&sweeper, &swept));
        if (takes_steps)
            PD_TRY(step_within_span(slices, pd_has_mode(constraints.nonnegative, PD_SLICE_MODE),
                                    tolerance, options->cycles, &swept));
        *options->cycles += 2 * pd_projection_cycles(slices, rank) + pd_sweep_cycles(&data, rank);

        // Nesterov's extrapolation, begun afresh whenever it raises the error.
        const double momentum = takes_steps ? 0 : (double)streak / (double)(streak + 3);
        pd_terms_copy(&swept, terms);
        if (momentum > 0) {
            pd_map_tensors(PD_COMBINE, 1 + momentum, &swept.vectors, -momentum, &previous.vectors,
                           &terms->vectors);
            for (int64_t r = 0; r < rank; r++)
                terms->weights[r] =
                    fmax(swept.weights[r] + momentum * (swept.weights[r] - previous.weights[r]), 0);
            PD_TRY(pd_make_feasible(&layout, constraints, terms));
            PD_TRY(pd_fit_projections(slices, terms, &projections));
        }
        const bool is_plain = momentum == 0 || terms->error >= before;
        if (is_plain) {
            pd_terms_copy(&swept, terms);
            PD_TRY(pd_fit_projections(slices, terms, &projections));
        }
        streak = is_plain ? 1 : streak + 1;
        pd_terms_copy(&swept, &previous);
        fall = terms->error > rounding ? fmax(1 - terms->error / before, 0) : 0;

        if (!options->is_trial || sweeps % PACE_SWEEPS || fall <= tolerance)
            continue;
        if (pd_trial_is_hopeless(options, earlier, terms->error) || sweeps >= LONGEST_TRIAL) {
            pd_monitor_stop(monitor, POLYAD_STALLED, fall);
            break;
        }
        earlier = terms->error;
    }
    return POLYAD_OK;
}
