// Damped Gauss-Newton for dense and symmetric CP: Levenberg and Marquardt's method, with Nielsen's
// rule for the damping. It minimizes the loss
//
//     |tensor - sum_r w_r a_1r o ... o a_Nr|^2 + ridge sum_r w_r^2.
#pragma once

#include "decomp/cp/terms.h"
#include "decomp/solvers/monitor.h"

typedef struct {
    double ridge;
    // A trial ends early, as stalled, once it gains little or is too slow to reach the rival's
    // loss.
    bool is_trial;
    double rival;
    double *cycles; // the work done is added to this
} pd_gauss_newton_options;

// Gives unit vectors their least-squares weights.
polyad_status pd_fit_weights(const pd_cp_target *target, double ridge, const pd_terms *terms);

// Improves the terms and sets their error. The residual is the size of a step.
polyad_status pd_gauss_newton(const pd_cp_target *target, const pd_gauss_newton_options *options,
                              pd_monitor *monitor, pd_terms *terms);

// The square root of the loss.
double pd_terms_loss(const pd_terms *terms, double ridge);
