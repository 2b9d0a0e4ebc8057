// The second stage: each method finds the rotation that makes whitened samples independent.
#pragma once

#include "tensor/samples/pass.h"

#include <polyad/ica.h>

typedef struct {
    polyad_ica_method method; // never the default
    int order;
    bool eigenmatrices;
    polyad_diagonalize_options solver;
} pd_method;

// The caller provides the memory.
typedef struct {
    polyad_tensor rotation;    // sources = rotation z
    double *cumulants;         // of each source
    polyad_ica_report *report; // gets the criterion, the diagonality and how the solver fared
} pd_separation;

polyad_status pd_method_of(const polyad_ica_options *options, polyad_type type, pd_method *method);

// Refuses a number of components whose cumulant would not fit in memory.
polyad_status pd_check_components(const pd_method *method, polyad_type type, int64_t components);

polyad_status pd_separate_real(const pd_feed *whitened, const pd_method *method,
                               const pd_separation *separation);
polyad_status pd_separate_complex(const pd_feed *whitened, const pd_method *method,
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
