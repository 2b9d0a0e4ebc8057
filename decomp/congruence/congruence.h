// Joint diagonalization by any invertible matrix: V A_k V', with ' the conjugate transpose.
#pragma once

#include <polyad/decomp/diagonalize.h>

// For finite square matrices, and options that are checked and filled in, but for the start.
polyad_status pd_diagonalize_by_congruence(const polyad_tensor *matrices,
                                           const polyad_diagonalize_options *options,
                                           polyad_diagonalization *result);
