// The means over the outputs y = W z of complex, whitened samples z, which need not be circular,
// and the cumulant's criteria that follow from them. Each measurement is one pass.
#pragma once

#include "decomp/solvers/quasi_newton.h"
#include "tensor/samples/complex_scores.h"

// All matrices are complex128.
typedef struct {
    pd_sample_view view; // of y
    const polyad_tensor *whitener;
    double noise;              // the error of an output, relative to its deviation
    polyad_tensor of_input[2]; // E[z z'] and E[z z^T]
    polyad_tensor projection, means, w, b, spare[2];

    // At the W that was measured last:
    polyad_tensor covariance, pseudo_covariance; // R = E[y y'] and P = E[y y^T]
    // K_ij = E[f(y_i) y_j*] - E[df/dy_i] R_ij - E[df/dy_i*] P_ij*, which is 0 for Gaussian samples.
    // For the cube it is Cum(y_i, y_i*, y_i, y_j*).
    polyad_tensor excess;
} pd_complex_outputs;

// Takes one pass. The outputs must stay where they are.
polyad_status pd_complex_outputs_start(pd_scope *scope, const pd_sample_view *whitened,
                                       pd_complex_outputs *outputs);
polyad_status pd_complex_outputs_measure(const pd_complex_outputs *outputs, pd_score score,
                                         const polyad_tensor *w);

// The sums of |K_ii|^2 and of |K_il|^2 for the cube, as criteria of a unitary W in its real form.
pd_criterion pd_complex_diagonal_criterion(pd_complex_outputs *outputs);
pd_criterion pd_complex_slices_criterion(pd_complex_outputs *outputs);
