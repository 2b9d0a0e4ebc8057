// The starts of a non-orthogonal diagonalization.
#pragma once

#include "decomp/congruence/balanced.h"

#include <polyad/decomp/diagonalize.h>

// Gives the best diagonalizer of the balanced stack and its inverse, and fills the result's
// convergence, criterion and starts_at_best.
polyad_status pd_congruence_search(const pd_balanced *stack,
                                   const polyad_diagonalize_options *options,
                                   const polyad_tensor *best, const polyad_tensor *inverse,
                                   polyad_diagonalization *result);
