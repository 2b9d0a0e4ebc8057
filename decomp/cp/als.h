// Sweeps of alternating least squares, to a local minimum of the loss in gauss_newton.h.
#pragma once

#include "decomp/cp/constraints.h"
#include "decomp/cp/gauss_newton.h"
#include "decomp/observed.h"

// It ends as stalled once the sweeps gain slowly, but not before `patience` of them. The residual
// is the relative fall of the loss's root in a sweep. The terms' error may come in as infinite.
polyad_status pd_als(const pd_observed *data, pd_constraints constraints,
                     const pd_gauss_newton_options *options, int64_t patience, pd_monitor *monitor,
                     pd_terms *terms);

// Sweeps to the end, with Gauss-Newton steps wherever they are slow.
polyad_status pd_alternate(const pd_observed *data, pd_constraints constraints,
                           const pd_gauss_newton_options *options, pd_monitor *monitor,
                           pd_terms *terms);
