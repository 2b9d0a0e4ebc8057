// One climb of a contrast from one start. It runs in float32 for as long as that is accurate.
#pragma once

#include "decomp/contrast/contrast.h"
#include "decomp/solvers/quasi_newton.h"
#include "tensor/samples/gradient.h"

typedef struct {
    const pd_contrast *contrast;
    double tolerance;
    bool is_rough; // passes run in float32
    polyad_tensor projection, spare, coupled;

    // At the matrix that was measured last, for its outputs y and their scores g:
    pd_score_means means;
    polyad_tensor covariance; // R, of y
    polyad_tensor excess;     // E[g y'] - diag(E g') R, which is 0 for Gaussian samples

    double *signs; // for the likelihoods: 1 for a super-Gaussian output, -1 for a sub-Gaussian one
    int *flips;    // how often each sign has changed
} pd_ascent;

polyad_status pd_ascent_new(pd_scope *scope, const pd_contrast *contrast, pd_ascent *ascent);

// The error of an output, relative to its deviation.
double pd_ascent_noise(const pd_ascent *ascent);
// The smallest residual that passes in this precision can resolve.
double pd_resolution(const pd_contrast *contrast, bool is_rough);
// Whether the rough passes have done what they can, or what was asked.
bool pd_ascent_needs_precision(const pd_ascent *ascent, double residual);

// The view of the outputs of w.
polyad_status pd_ascent_view(const pd_ascent *ascent, const polyad_tensor *w, pd_sample_view *view);
polyad_status pd_ascent_measure(const pd_ascent *ascent, const polyad_tensor *w,
                                bool wants_squares);

// A pd_criterion's `revise`, which only raises the precision.
polyad_status pd_ascent_refine(const pd_criterion *criterion, double residual, pd_point *point,
                               bool *is_redefined);

// The mean of the score's contrast for a standard Gaussian.
double pd_gaussian_contrast(pd_score score);

// The fixed-point iteration, until the rows turn by at most the goal's tolerance.
polyad_status pd_fixed_point(pd_ascent *ascent, pd_goal goal, pd_monitor *monitor,
                             const polyad_tensor *w);

pd_criterion pd_likelihood_criterion(pd_ascent *ascent);
pd_criterion pd_cumulant_criterion(pd_ascent *ascent);
