// Separation by a contrast that is maximized straight from real samples, at J^2 T an iteration.
#pragma once

#include "decomp/contrast/outputs.h"
#include "ica/separation/problem.h"

enum {
    PD_MOST_SAMPLED_COMPONENTS = 2048
};

pd_limiter pd_contrast_limit;

// One start. A maximizer improves W, sets the value, and ends with pd_run_describe.
typedef struct {
    const pd_ica_problem *problem;
    pd_outputs outputs;
    pd_monitor monitor;
    bool is_first; // of the starts
    bool is_warm;  // W is the caller's, not a random rotation
    polyad_tensor w;
    double value;
    double *kurtoses, *scales; // of each output; the scales are the norms that W's rows had
} pd_contrast_run;

typedef polyad_status pd_maximizer(pd_contrast_run *run);

// Runs the starts and keeps the best.
polyad_status pd_separate_by_contrast(const pd_ica_problem *problem, pd_score score,
                                      pd_maximizer *maximize, const pd_separation *separation);

// A maximizer's whole work, for a criterion of the run's outputs.
polyad_status pd_run_quasi_newton(pd_contrast_run *run, const pd_criterion *criterion);

// The same without fixed-point steps first.
polyad_status pd_finish_quasi_newton(pd_contrast_run *run, const pd_criterion *criterion);

// Scales W's rows to unit norm, and takes the outputs' kurtoses and their means under a score.
polyad_status pd_run_describe(pd_contrast_run *run, pd_score score);

// E G(y) for a standard Gaussian y, where the score is G'.
double pd_gaussian_contrast(pd_score score);
