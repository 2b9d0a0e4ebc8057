// Criteria on the fourth cumulant C of the outputs that never form it, at J^2 T an evaluation.
// The outputs' score must be the cube.
#pragma once

#include "decomp/contrast/outputs.h"

// sum_i C[i,i,i,i]^2, in one pass.
pd_criterion pd_diagonal_criterion(pd_outputs *outputs);

// sum_il C[i,i,i,l]^2, in two passes.
pd_criterion pd_slices_criterion(pd_outputs *outputs);
