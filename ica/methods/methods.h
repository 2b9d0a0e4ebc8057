// The second stage: each method finds the rotation that makes whitened samples independent.
#pragma once

#include "ica/whitening.h"

#include <polyad/ica.h>

typedef struct {
    polyad_ica_method method;
    int order;
    bool eigenmatrices, from_samples, corrects_noise;
    polyad_score score;
    const int64_t *lags;
    int64_t lag_count;
    polyad_diagonalize_options solver;
} pd_method;

// The caller provides the memory.
typedef struct {
    polyad_tensor rotation;           // sources = rotation z; Picard's is not orthogonal
    double *cumulants, *score_scales; // of each source
    polyad_ica_report *report; // gets the criterion, the diagonality and how the solver fared
} pd_separation;

static inline bool pd_uses_scores(polyad_ica_method method) {
    return method == POLYAD_ICA_PICARD || method == POLYAD_ICA_PICARD_O ||
           method == POLYAD_ICA_FASTICA;
}

static inline pd_score pd_kernel_score(polyad_score score) {
    return score == POLYAD_SCORE_CUBE  ? PD_CUBE
           : score == POLYAD_SCORE_EXP ? PD_GAUSSIAN_BELL
                                       : PD_LOG_COSH;
}

polyad_status pd_method_of(const polyad_ica_options *options, polyad_type type, pd_method *method);

// Makes the choices that depend on the number of components, and refuses too many.
polyad_status pd_method_settle(pd_method *method, polyad_type type, int64_t components);

// Runs a settled method, through one of the four that follow.
polyad_status pd_separate(const pd_sample_view *whitened, const pd_whitening *whitening,
                          const pd_method *method, const pd_separation *separation);
polyad_status pd_separate_from_samples(const pd_sample_view *whitened,
                                       const pd_whitening *whitening, const pd_method *method,
                                       const pd_separation *separation);
polyad_status pd_separate_by_sobi(const pd_sample_view *whitened, const pd_method *method,
                                  const pd_separation *separation);

polyad_status pd_separate_real(const pd_sample_view *whitened, const pd_method *method,
                               const pd_separation *separation);
polyad_status pd_separate_complex(const pd_sample_view *whitened, const pd_method *method,
                                  const pd_separation *separation);

// What the real and the complex methods share.

// Replaces the slices, along mode 0, with the `count` dominant eigenmatrices times their values.
// `scaled` is the slices with entries weighted so that its plain norm is theirs.
polyad_status pd_keep_eigenmatrices(const polyad_tensor *scaled, int64_t count,
                                    polyad_tensor *slices);

void pd_take_diagonalization(const polyad_diagonalization *diagonal,
                             const pd_separation *separation);

// HOEVD's rotation, from any tensor whose mode has the cumulant's singular vectors.
polyad_status pd_take_singular_vectors(const polyad_tensor *x, int mode,
                                       const pd_separation *separation);

// Notes the diagonality, and HOEVD's criterion, once the cumulants are there.
void pd_note_diagonality(const pd_method *method, double norm, const pd_separation *separation);
