// Contrasts that are maximized straight from real, whitened samples, at J^2 T an iteration.
#pragma once

#include "tensor/samples/pass.h"

#include <polyad/decomp/diagonalize.h>

typedef enum {
    PD_FIXED_POINT,           // symmetric FastICA
    PD_ORTHOGONAL_LIKELIHOOD, // Picard-O
    PD_LIKELIHOOD,            // Picard; the only one whose matrix is no rotation
    PD_CUMULANT_DIAGONAL,     // MD
    PD_CUMULANT_SLICES,       // STOTD
} pd_contrast_kind;

typedef struct {
    pd_contrast_kind kind;
    pd_score score;
    const pd_sample_view *whitened;
    polyad_tensor covariance; // of those samples; only the cumulants allow other than the identity
    double amplification;     // of the channels' relative rounding errors, by the whitening
} pd_contrast;

// The caller provides the memory.
typedef struct {
    polyad_tensor w; // rows of unit norm
    double *kurtoses;
    double *scales; // the rows' norms at the optimum, times the likelihood's signs
    double criterion;
    int64_t starts_at_best;
    polyad_convergence convergence;
} pd_contrast_optimum;

// The options' route and weights do not apply.
polyad_status pd_maximize_contrast(const pd_contrast *contrast,
                                   const polyad_diagonalize_options *options,
                                   pd_contrast_optimum *best);
