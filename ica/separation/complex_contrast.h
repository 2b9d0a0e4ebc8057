// Separation by a contrast that is maximized straight from complex samples, circular or not.
#pragma once

#include "decomp/contrast/complex_outputs.h"
#include "ica/separation/problem.h"

enum {
    PD_MOST_SAMPLED_COMPLEX_COMPONENTS = 1024
};

// Of a contrast that takes real or complex samples.
pd_limiter pd_sampled_limit;

// One start, whose W is the caller's or already near an optimum of the kurtoses.
typedef struct {
    const pd_ica_problem *problem;
    pd_complex_outputs outputs;
    pd_monitor monitor;
    polyad_tensor w;
    double value;
} pd_complex_run;

// It improves W and sets the value.
typedef polyad_status pd_complex_maximizer(pd_complex_run *run);

// Runs the starts and keeps the best.
polyad_status pd_separate_by_complex_contrast(const pd_ica_problem *problem,
                                              pd_complex_maximizer *maximize,
                                              const pd_separation *separation);

// A maximizer's whole work, for a criterion of the run's outputs.
polyad_status pd_complex_run_quasi_newton(pd_complex_run *run, pd_criterion criterion);
