// The symmetric fixed-point iteration (Hyvarinen 1999): W <- (E[g y'] - diag(E g')) W, made
// orthogonal again.
#pragma once

#include "decomp/contrast/complex_outputs.h"
#include "decomp/contrast/outputs.h"

// Iterates until the rows turn by at most the goal's tolerance.
polyad_status pd_fixed_point(pd_outputs *outputs, pd_goal goal, pd_monitor *monitor,
                             const polyad_tensor *w);

// The same for complex samples, whose excess also allows for their pseudo-covariance.
polyad_status pd_complex_fixed_point(const pd_complex_outputs *outputs, pd_score score,
                                     pd_goal goal, pd_monitor *monitor, const polyad_tensor *w);

// pd_fixed_point for another map, which leaves the matrix that multiplies W in the outputs' excess.
typedef polyad_status pd_fixed_point_map(const pd_outputs *outputs, const polyad_tensor *w);
polyad_status pd_fixed_point_of(pd_fixed_point_map *map, pd_outputs *outputs, pd_goal goal,
                                pd_monitor *monitor, const polyad_tensor *w);
