// The fitted densities of all outputs of a view, whose variances are about 1.
#pragma once

#include "ica/density/spline.h"
#include "tensor/samples/pass.h"

typedef struct {
    int64_t count, stride;
    pd_spline_density *each;
    double *splines; // as pd_scoring takes them
    double *counts;
} pd_densities;

// Check the scope before use.
pd_densities pd_densities_new(pd_scope *scope, int64_t count);

// One pass. With `adapts` it also chooses how flexible each density is.
polyad_status pd_densities_fit(const pd_sample_view *outputs, bool adapts, pd_densities *densities);
