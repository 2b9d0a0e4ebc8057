// The pass that takes, for consecutive stretches of samples, the sums behind cumulant-based
// estimating equations. With y a sample, the score f(y) is |y|^2 y at order 4 and y^2 at order 3.
#pragma once

#include "tensor/samples/pass.h"

// Sums over one stretch. Matrices are indexed [p][q], in the feed's double-precision type.
typedef struct {
    int64_t samples;
    polyad_tensor sum;          // 1 x channels: of y_q
    polyad_tensor score_sum;    // 1 x channels: of f(y_q)
    polyad_tensor scores;       // of f(y_p) y_q*
    polyad_tensor products;     // of y_p y_q*
    polyad_tensor unconjugated; // of y_p y_q
    polyad_tensor powers;       // of |y_p|^2 |y_q|^2
} pd_stretch;

// The feed has a projection and an expected number of samples. The scope owns the `count` results.
polyad_status pd_score_stretches(pd_scope *scope, const pd_feed *feed, int order, int64_t count,
                                 pd_stretch **stretches);
