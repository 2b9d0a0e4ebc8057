// The pass that takes, for consecutive stretches of samples, the sums behind estimating equations.
// With y a sample, the score f(y) is |y|^2 y at order 4, y^2 at order 3, and a kernel's at order 0.
#pragma once

#include "tensor/samples/pass.h"

// Sums over one stretch. Matrices are indexed [p][q], in the view's double-precision type.
typedef struct {
    int64_t samples;
    polyad_tensor sum;            // 1 x channels: of y_q
    polyad_tensor score_sum;      // 1 x channels: of f(y_q)
    polyad_tensor scores;         // of f(y_p) y_q*
    polyad_tensor products;       // of y_p y_q*
    polyad_tensor unconjugated;   // of y_p y_q
    polyad_tensor score_products; // of f(y_p) f(y_q), for splines
    polyad_tensor powers;         // of w_p |y_q|^2, where w is f'(y) at order 0 and otherwise |y|^2
    polyad_tensor weight_sum;     // 1 x channels: of w_q
    polyad_tensor twist_sum; // 1 x channels: of f's slope by y*, for complex samples at order 0
} pd_stretch;

typedef struct {
    int order; // of the cumulant whose power is the score, or 0 for a kernel's
    pd_score kernel;
    const double *splines; // for PD_SPLINE
} pd_score_choice;

// The view has a projection and an expected number of samples. The scope owns the `count` results.
polyad_status pd_score_stretches(pd_scope *scope, const pd_sample_view *view, pd_score_choice score,
                                 int64_t count, pd_stretch **stretches);
