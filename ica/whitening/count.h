// How many of the principal components are sources.
#pragma once

#include "ica/whitening/result.h"

// The signal's principal components, as combinations of the fully whitened samples.
typedef struct {
    polyad_tensor analysis;  // each row gives one component
    polyad_tensor synthesis; // each column is what that component adds
    double *variances;       // of their signal, falling
    double *versus_noise;    // the samples' variances along the axes in which the noise is white
    double unit;             // of deviations; the largest is 1, so that no square overflows
    int64_t count;
} pd_principal_axes;

// Also sets the whitening's `count_basis`.
polyad_status pd_count_sources(const polyad_source *source, const polyad_ica_options *options,
                               const pd_principal_axes *axes, pd_whitening *whitening,
                               int64_t *count);

polyad_status pd_too_few_samples(int64_t samples, int64_t components);
