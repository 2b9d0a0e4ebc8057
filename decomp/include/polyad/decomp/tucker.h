// Tucker models: a core times a matrix with orthonormal columns in each mode. All four types.
//
// A result owns its tensors until its free function, which empties it and also takes an empty one;
// a call that fails leaves it untouched. Infinity, and NaN but in polyad_tucker, gives
// POLYAD_ERROR_DATA, and LAPACK's failure POLYAD_ERROR_NUMERIC.
#ifndef POLYAD_DECOMP_TUCKER_H
#define POLYAD_DECOMP_TUCKER_H

#include <polyad/decomp/iteration.h>

// With neither ranks nor an error the decomposition is full; with both, the smaller rank holds.
typedef struct {
    // One for each mode; 0 for no limit. A rank is cut to what the other extents allow.
    const int64_t *ranks;
    double relative_error;      // the smallest ranks that guarantee this error are taken
    bool sequential;            // truncate each mode before looking at the next, which is faster
    polyad_control control;     // for polyad_tucker
    polyad_mode_set whole;      // these modes are left as they are, whatever their ranks
    polyad_numbering numbering; // of the modes and slices that notes name
} polyad_tucker_options;

// Each factor's columns come by falling singular value, each with its largest entry positive.
typedef struct {
    polyad_tensor core;
    polyad_tensor factors[POLYAD_MAX_ORDER];
    polyad_tensor singular_values[POLYAD_MAX_ORDER]; // float64: those kept in each mode
    double relative_error; // in the Frobenius norm, over the observed entries
    polyad_convergence convergence;
    polyad_notes notes;
    // These modes have no singular values. Their factor is a read-only identity, whose rows overlap
    // in memory.
    polyad_mode_set whole;
} polyad_tucker_model;

// The higher-order SVD. Small singular values are as accurate as an SVD of the unfolding gives.
// Each mode costs the size of x times the lesser of the mode's extent and a few times its rank.
// Memory is about that of x with one mode truncated.
POLYAD_API polyad_status polyad_hosvd(const polyad_tensor *x, const polyad_tucker_options *options,
                                      polyad_tucker_model *model);

// A locally best approximation, by orthogonal iteration (HOOI) from the sequential HOSVD. The
// residual is the relative fall of the error in a sweep; the defaults are 1e-9 and 500 sweeps. The
// singular values are the core's. A sweep costs the size of x times a rank, for each mode.
//
// NaN marks a missing entry. The fit is then by alternating least squares, and needs ranks; a mode
// whose rank does not cut it is whole. A slice with no entry gets NaN in its factor's row, or in
// the core if its mode is whole. A sweep costs the size times the rank squared, for each mode, the
// default tolerance in single precision is 1e-6, and the residual takes as much memory as x.
POLYAD_API polyad_status polyad_tucker(const polyad_tensor *x, const polyad_tucker_options *options,
                                       polyad_tucker_model *model);

// The dense tensor, by polyad_mode_products.
POLYAD_API polyad_status polyad_tucker_reconstruct(const polyad_tucker_model *model,
                                                   polyad_tensor *out);
POLYAD_API void polyad_tucker_model_free(polyad_tucker_model *model);

// As polyad_tucker_options, with one rank for all modes.
typedef struct {
    int64_t rank; // 0 for no limit
    double relative_error;
    polyad_control control; // for polyad_symmetric_tucker
} polyad_symmetric_tucker_options;

// The core times the one factor in every mode.
typedef struct {
    polyad_symmetric core;
    polyad_tensor factor;
    polyad_tensor singular_values;
    double relative_error;
    polyad_convergence convergence;
    polyad_notes notes;
} polyad_symmetric_tucker_model;

// The higher-order EVD, and a locally best symmetric approximation that starts from it. The first
// costs about dimension x order times the distinct entries, and a sweep of the second about as much
// as polyad_symmetric_transform.
POLYAD_API polyad_status polyad_hoevd(const polyad_symmetric *a,
                                      const polyad_symmetric_tucker_options *options,
                                      polyad_symmetric_tucker_model *model);
POLYAD_API polyad_status polyad_symmetric_tucker(const polyad_symmetric *a,
                                                 const polyad_symmetric_tucker_options *options,
                                                 polyad_symmetric_tucker_model *model);

// The packed tensor, by polyad_symmetric_transform.
POLYAD_API polyad_status polyad_symmetric_tucker_reconstruct(
    const polyad_symmetric_tucker_model *model, polyad_symmetric *out);
POLYAD_API void polyad_symmetric_tucker_model_free(polyad_symmetric_tucker_model *model);

#endif
