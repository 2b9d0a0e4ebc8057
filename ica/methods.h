// The second stage: each method finds the rotation that makes whitened samples independent.
#pragma once

#include "tensor/samples/pass.h"

#include <polyad/ica.h>

// The caller provides the memory.
typedef struct {
    polyad_tensor rotation; // sources = rotation z
    double *kurtosis;
    double criterion;
    polyad_convergence convergence;
} pd_separation;

// Refuses a number of components whose cumulant would not fit in memory.
polyad_status pd_check_jade_size(int64_t components);
polyad_status pd_jade(const pd_feed *whitened, const polyad_ica_options *options,
                      pd_separation *separation);
