// PARAFAC2 (Harshman 1972): matrices of unequal length that share their columns, as
//
//     X_k = P_k B diag(weights * row k of A) C^T,   with P_k' P_k = I.
//
// Each slice has profiles P_k B of its own, and only their inner products are common. Results are
// owned and failures reported as in <polyad/decomp/cp.h>.
#ifndef POLYAD_DECOMP_PARAFAC2_H
#define POLYAD_DECOMP_PARAFAC2_H

#include <polyad/decomp/cp.h>

// The result of polyad_parafac2.
typedef struct {
    // Its factors are A, B and C. Its error, notes and starts are those of the whole fit, and its
    // core consistency is that of the tensor of the P_k' X_k. The sign of a row of A is arbitrary,
    // and is chosen to agree with the rows before it.
    polyad_cp_model cp;
    int64_t count;
    polyad_tensor *projections; // each P_k: the slice's length x rank
} polyad_parafac2_model;

// The residual is the relative fall of the error in a step. The defaults are 1e-9 (1e-6 in single
// precision) and 5000 steps.
typedef struct {
    int64_t starts; // the best is kept; by default until it is exact or has been met again
    uint64_t seed;
    polyad_control control;
    polyad_numbering numbering; // of the modes, slices and entries that errors name
    // Mode 0 is A's and mode 2 is C's; POLYAD_ALL_MODES stands for those two.
    polyad_mode_set nonnegative;
} polyad_parafac2_options;

// The slices are matrices of one type and width, and none is shorter or narrower than the rank.
// Rows of NaN at a slice's end are padding, and no part of it; any other NaN gives
// POLYAD_ERROR_DATA. The slices are copied once, in double precision.
POLYAD_API polyad_status polyad_parafac2(int64_t count, const polyad_tensor *slices, int64_t rank,
                                         const polyad_parafac2_options *options,
                                         polyad_parafac2_model *model);

// One slice's profiles P_k B, which have unit length; and its model.
POLYAD_API polyad_status polyad_parafac2_profiles(const polyad_parafac2_model *model, int64_t slice,
                                                  polyad_tensor *out);
POLYAD_API polyad_status polyad_parafac2_reconstruct(const polyad_parafac2_model *model,
                                                     int64_t slice, polyad_tensor *out);

POLYAD_API void polyad_parafac2_model_free(polyad_parafac2_model *model);

#endif
