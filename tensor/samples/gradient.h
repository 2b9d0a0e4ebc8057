// The pass behind each iteration of the contrasts that work straight from real samples. It unmixes
// a block, applies the score g, and adds up the gradient, while the block is in cache.
#pragma once

#include "tensor/samples/pass.h"

// Means over the samples y of a view. Matrices are float64 and dense; one without data is not
// computed.
typedef struct {
    double *of_channel[PD_SCORE_SUMS];
    polyad_tensor products;  // of g_i y_j
    polyad_tensor squares;   // of g_i^2 y_j^2
    polyad_tensor quadratic; // of y_i^2 y_j, in place of those
    const double *splines;   // not a mean: the densities of PD_SPLINE, as pd_scoring takes them
} pd_score_means;

// With a `coupling` K, the score g_i is y_i^2 (K y)_i, and only the matrices are computed.
polyad_status pd_gradient_pass(const pd_sample_view *view, pd_score score,
                               const polyad_tensor *coupling, const pd_score_means *means);
