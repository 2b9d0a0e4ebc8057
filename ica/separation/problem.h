// The second stage of a fit: from whitened samples z to the W that makes y = W z independent.
#pragma once

#include "ica/whitening/whitening.h"

#include <polyad/ica.h>

typedef struct {
    const polyad_ica_options *options; // checked, with the cumulant's order filled in
    const polyad_ica_method_info *method;
    const pd_whitening *whitening;
    pd_sample_view whitened;
    const polyad_tensor *start; // a W, or NULL
    // Unless this is NULL, a method that bursts would slow may end early, and then sets it.
    bool *is_unfinished;
} pd_ica_problem;

// The caller provides the memory.
typedef struct {
    polyad_tensor w;                  // with rows of unit norm
    double *cumulants, *score_scales; // of each source; only an oblique method has scales
    polyad_ica_report *report; // gets the criterion, the diagonality and how the solver fared
} pd_separation;

// What bounds a method's components.
typedef struct {
    int64_t most;
    double bytes;          // that the given number would take
    const char *condition; // what else the bound depends on, such as " at these lags"; or NULL
} pd_component_limit;

typedef pd_component_limit pd_limiter(const polyad_ica_options *options, polyad_type type,
                                      int64_t components);

static inline bool pd_corrects_noise(const polyad_ica_options *options) {
    return options->white_noise || options->noise_covariance;
}
