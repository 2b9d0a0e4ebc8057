#include "decomp/cp/als.h"

#include "decomp/cp/runaway.h"
#include "decomp/cp/span.h"
#include "decomp/cp/sweep.h"

#include <math.h>

enum {
    FIRST_PATIENCE = 4,
    PATIENCE_BEFORE_JUDGING = 16,
    LONGEST_TRIAL = 500
};

static const double SLOW = 0.3; // a sweep's gain over the one before, or its error

// Nesterov's extrapolation between sweeps, begun afresh whenever it raises the loss.
polyad_status pd_als(const pd_observed *data, pd_constraints constraints,
                     const pd_gauss_newton_options *options, int64_t patience, pd_monitor *monitor,
                     pd_terms *terms) {
    const int64_t rank = pd_terms_rank(terms);
    const double tolerance = monitor->control.tolerance;
    const double rounding = 8 * pd_epsilon(data->input.tensor.type) * data->input.norm;
    PD_AUTO(pd_scope) scope = {0};
    pd_sweeper sweeper = {.data = data, .constraints = constraints, .ridge = options->ridge};
    PD_TRY(pd_sweeper_start(&scope, rank, &sweeper));
    pd_terms trial = pd_terms_new(&scope, &sweeper.layout, rank);
    const polyad_tensor previous = pd_scope_copy(&scope, sweeper.layout.type, &terms->vectors);
    PD_TRY(scope.status);
    double loss = pd_terms_loss(terms, options->ridge);
    double fall = loss > rounding;
    double earlier_gain = INFINITY;
    for (int64_t sweeps = 1, streak = 0; pd_monitor_continue(monitor, fall); sweeps++) {
        // Sweeps that gain fast need no momentum.
        const double momentum = streak > 1 ? (double)(streak - 1) / (double)(streak + 2) : 0;
        pd_terms_copy(terms, &trial);
        if (momentum > 0)
            pd_map_tensors(PD_COMBINE, 1 + momentum, &terms->vectors, -momentum, &previous,
                           &trial.vectors);
        PD_TRY(pd_sweep(&sweeper, &trial));
        PD_TRY(pd_sweep_error(&sweeper));
        *options->cycles += pd_sweep_cycles(data, rank);
        const double trial_loss = pd_terms_loss(&trial, options->ridge);
        const double gain = 1 - trial_loss / loss;
        const bool is_slow = momentum > 0 || (gain < 1 - SLOW && gain > SLOW * earlier_gain);
        // Only a plain sweep can show that nothing more is to be gained.
        fall = trial_loss <= rounding ? 0
               : momentum == 0        ? fmax(gain, 0)
                                      : fmax(fabs(gain), 2 * tolerance);
        streak = gain > tolerance && is_slow ? streak + 1 + (streak == 0) : 0;
        if (gain > 0) {
            pd_copy(&terms->vectors, &previous);
            pd_terms_copy(&trial, terms);
            loss = trial_loss;
            earlier_gain = gain;
        }
        if (is_slow && sweeps >= patience && fall > tolerance) {
            pd_monitor_stop(monitor, POLYAD_STALLED, fall);
            break;
        }
    }
    return POLYAD_OK;
}

// Each round is twice as long as the one before, so steps that do not help cost little.
polyad_status pd_alternate(const pd_observed *data, pd_constraints constraints,
                           const pd_gauss_newton_options *options, pd_monitor *monitor,
                           pd_terms *terms) {
    double before = INFINITY;
    for (int64_t patience = FIRST_PATIENCE;; patience *= 2) {
        PD_TRY(pd_als(data, constraints, options, patience, monitor, terms));
        const double loss = pd_terms_loss(terms, options->ridge);
        const bool is_hopeless = (patience > PATIENCE_BEFORE_JUDGING && options->rival > 0 &&
                                  5 * (before - loss) < loss - options->rival) ||
                                 pd_excess_size(data, terms) > 5 * PD_RUNAWAY_SIZE;
        if (monitor->convergence.stop != POLYAD_STALLED ||
            (options->is_trial && (is_hopeless || 2 * patience > LONGEST_TRIAL)))
            return POLYAD_OK;
        before = loss;
        if (!constraints.fixed)
            PD_TRY(pd_step_within_span(data, constraints, options, terms));
    }
}
