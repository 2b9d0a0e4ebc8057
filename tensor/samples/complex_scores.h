// Scores of complex samples. A real score g, the slope of a contrast G(|y|), becomes f(y) = h y
// with h = g(|y|) / |y|. With d the slope of h by |y|^2, f has the slopes h + d |y|^2 by y and d
// y^2 by y*.
#pragma once

#include "tensor/samples/pass.h"

// The factors of one block: rows x channels, in float64.
typedef struct {
    pd_score score;
    int64_t channels;
    polyad_tensor h, d;
} pd_radial_factors;

// Check the scope before use.
pd_radial_factors pd_radial_factors_new(pd_scope *scope, pd_score score, int64_t rows,
                                        int64_t channels);
void pd_radial_factors_fill(const pd_radial_factors *factors, const pd_block *block);

// One pass over a projected view of J channels in double precision. The (J + 2) x J matrix `means`
// gets E[f(y_i) y_j*], and below that a row for each of f's mean slopes, by y and by y*. With a
// `coupling` K and u = K y, the score is 2 |y_i|^2 u_i + y_i^2 u_i*, and the slopes are left out.
polyad_status pd_complex_gradient_pass(const pd_sample_view *view, pd_score score,
                                       const polyad_tensor *coupling, const polyad_tensor *means);

// E[y y'] and E[y y^T] of a centred view.
polyad_status pd_both_covariances(const pd_sample_view *view, const polyad_tensor *covariance,
                                  const polyad_tensor *pseudo_covariance);
