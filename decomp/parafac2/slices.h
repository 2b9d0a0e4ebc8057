// Slices of unequal length, and how well a PARAFAC2 model fits them. The model is held as the CP
// terms A, B and C. The projections follow from those, so they are no part of it.
#pragma once

#include "decomp/cp/terms.h"

enum {
    PD_SLICE_MODE,
    PD_PROFILE_MODE,
    PD_COLUMN_MODE
};

typedef struct {
    int64_t count;
    int64_t *first;     // each slice's first row, and the end
    polyad_tensor rows; // of all slices: row-major, in double precision
    double norm;
    double *squares; // of each slice, or NULL
    double outside;  // the norm of what a compression cut off, which counts in every error
} pd_slices;

// One slice's part of a matrix with as many rows as all.
static inline polyad_tensor pd_rows_of(const pd_slices *slices, const polyad_tensor *matrix,
                                       int64_t k) {
    return pd_range(matrix, 0, slices->first[k], slices->first[k + 1] - slices->first[k]);
}

pd_cp_target pd_slices_layout(const pd_slices *slices, int64_t rank);

typedef struct {
    polyad_tensor a, b, c;
    const double *weights;
} pd_parafac2_factors;

pd_parafac2_factors pd_parafac2_factors_of(const pd_slices *slices, const pd_terms *terms);

// Gives the vectors unit length, and multiplies the weights by the lengths that they had.
void pd_parafac2_normalize(const pd_slices *slices, const pd_terms *terms);

// The best P_k, and the norm of what it leaves of the slice.
polyad_status pd_fit_projection(const pd_slices *slices, int64_t k, const pd_parafac2_factors *f,
                                const polyad_tensor *projection, double *error);

// All of them, one below the other. It sets the terms' error.
polyad_status pd_fit_projections(const pd_slices *slices, pd_terms *terms,
                                 const polyad_tensor *projections);
double pd_projection_cycles(const pd_slices *slices, int64_t rank);

// The row-major tensor of the P_k' X_k, whose CP model the terms are. Check the scope before use.
polyad_tensor pd_projected_new(pd_scope *scope, const pd_slices *slices, int64_t rank);
polyad_status pd_project_slices(const pd_slices *slices, const polyad_tensor *projections,
                                const polyad_tensor *projected);
