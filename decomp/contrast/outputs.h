// The means over the outputs y = W z from which a contrast of real, whitened samples z is built.
// Each measurement is one pass, in float32 for as long as that is accurate.
#pragma once

#include "decomp/solvers/quasi_newton.h"
#include "tensor/samples/gradient.h"

typedef struct {
    const pd_sample_view *whitened;
    polyad_tensor input_covariance; // of z; without data, the identity
    double amplification;           // of the channels' relative rounding errors, by the whitening
    pd_score score;                 // g
    double tolerance;
    bool is_rough;      // passes run in float32
    bool may_end_rough; // where that resolves the tolerance, whatever the samples' type
    polyad_tensor projection, spare, coupled;

    // At the W that was measured last:
    pd_score_means means;
    polyad_tensor covariance; // R = E[y y']
    polyad_tensor excess;     // E[g y'] - diag(E g') R, which is 0 for Gaussian samples
} pd_outputs;

// Gives room to outputs whose first four fields are set.
polyad_status pd_outputs_allocate(pd_scope *scope, pd_outputs *outputs);

// The error of an output, relative to its deviation.
double pd_outputs_noise(const pd_outputs *outputs);
// The smallest residual that passes in this precision can resolve.
double pd_outputs_resolution(const pd_outputs *outputs, bool is_rough);
// Whether the rough passes have done what they can, or what was asked.
bool pd_outputs_need_precision(const pd_outputs *outputs, double residual);

polyad_status pd_outputs_view(const pd_outputs *outputs, const polyad_tensor *w,
                              pd_sample_view *view);

// A W that is no rotation also gets the means' `squares`, for its curvature.
polyad_status pd_outputs_measure(const pd_outputs *outputs, const polyad_tensor *w,
                                 bool is_rotation);

// For a criterion's `revise`: evaluates the point again if it now needs float64.
polyad_status pd_outputs_refine(pd_outputs *outputs, const pd_criterion *criterion, double residual,
                                pd_point *point);
