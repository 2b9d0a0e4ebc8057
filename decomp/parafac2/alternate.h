// PARAFAC2 on the slices themselves, to a local minimum.
#pragma once

#include "decomp/cp/constraints.h"
#include "decomp/cp/gauss_newton.h"
#include "decomp/parafac2/slices.h"

// The terms need not meet the constraints before. It sets their error.
polyad_status pd_parafac2_alternate(const pd_slices *slices, pd_constraints constraints,
                                    const pd_gauss_newton_options *options, pd_monitor *monitor,
                                    pd_terms *terms);
