// The equations that estimates solve, from whose variance their errors follow.
#pragma once

#include "tensor/samples/scores.h"

#include <polyad/ica.h>

typedef struct pd_assessment pd_assessment;
typedef struct pd_stretch_series pd_stretch_series;
typedef struct pd_pair_error pd_pair_error;

typedef struct {
    bool uses_score;     // it is written in the fit's score, and otherwise in the cumulant's powers
    bool fits_densities; // that score is each component's own
    void (*describe)(const pd_assessment *job, int64_t p); // fills component p's marginal
    // The error is that of source q in component p.
    polyad_pair_verdict (*judge)(const pd_assessment *job, int64_t p, int64_t q,
                                 pd_pair_error *error);
    // The stretches' shares of the leak in bias.c, if it can be had.
    bool (*leak)(const pd_assessment *job, int64_t p, int64_t q, pd_stretch_series *leak);
} pd_estimating_equation;

// cumulants.c: of a rotation that diagonalizes the cumulant, and of one from its singular vectors.
extern const pd_estimating_equation PD_CUMULANT_EQUATION, PD_SINGULAR_VECTOR_EQUATION;
// scores.c: of a rotation, and of an invertible matrix with fixed and with fitted densities.
extern const pd_estimating_equation PD_SCORE_EQUATION, PD_LIKELIHOOD_EQUATION,
    PD_FITTED_DENSITY_EQUATION;

static inline pd_score pd_kernel_score(polyad_score score) {
    return score == POLYAD_SCORE_CUBE  ? PD_CUBE
           : score == POLYAD_SCORE_EXP ? PD_GAUSSIAN_BELL
                                       : PD_LOG_COSH;
}
