// Separation by diagonalizing a stack, as a fit's options and its method's defaults ask.
#pragma once

#include "ica/separation/problem.h"

// Both give the separation its W, criterion and convergence. The caller frees `diagonal`.
polyad_status pd_separate_by_tensors(const pd_ica_problem *problem, const polyad_symmetric *stack,
                                     const pd_separation *separation,
                                     polyad_diagonalization *diagonal);
polyad_status pd_separate_by_matrices(const pd_ica_problem *problem, const polyad_tensor *stack,
                                      const pd_separation *separation,
                                      polyad_diagonalization *diagonal);
