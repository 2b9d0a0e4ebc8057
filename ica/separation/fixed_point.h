// The symmetric fixed-point iteration (Hyvarinen 1999): W <- (E[g y'] - diag(E g')) W, made
// orthogonal again.
#pragma once

#include "decomp/contrast/outputs.h"

// Iterates until the rows turn by at most the goal's tolerance.
polyad_status pd_fixed_point(pd_outputs *outputs, pd_goal goal, pd_monitor *monitor,
                             const polyad_tensor *w);
