// The two criteria of a balanced stack, as functions of a square W with rows of unit norm. W is the
// diagonalizer of a definite stack, and for any other the adjoint of its inverse.
#pragma once

#include "decomp/congruence/balanced.h"
#include "decomp/solvers/monitor.h"

// Improves W in place. The loss is known up to a constant of the stack. Without a monitor it only
// gives the loss.
polyad_status pd_congruence_descend(const pd_balanced *stack, pd_monitor *monitor,
                                    const polyad_tensor *w, double *loss);
