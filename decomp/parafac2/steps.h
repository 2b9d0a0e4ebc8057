// Damped Gauss-Newton steps for PARAFAC2, on a core.
#pragma once

#include "decomp/cp/gauss_newton.h"
#include "decomp/parafac2/core.h"

enum {
    PD_MOST_STEPPED_RANK = 16 // a step's cost grows as the sixth power of the rank
};

// The steps go to a local minimum, and set the error. `is_nonnegative` is of A. The residual is the
// relative fall of the error in a step.
polyad_status pd_parafac2_steps(const pd_slice_core *core, bool is_nonnegative,
                                const pd_gauss_newton_options *options, pd_monitor *monitor,
                                pd_terms *terms);

// Whether a trial that has lately fallen from `earlier` is too slow to reach its rival.
static inline bool pd_trial_is_hopeless(const pd_gauss_newton_options *options, double earlier,
                                        double error) {
    return options->rival > 0 && 5 * (earlier - error) < error - options->rival;
}
