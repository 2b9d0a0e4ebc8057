// Tensor trains: x[i, j, ..., k] = G_0[:, i, :] G_1[:, j, :] ... G_N-1[:, k, :]. All four types.
//
// A result owns its tensors until its free function, which empties it and also takes an empty one;
// a call that fails leaves it untouched. NaN or infinity gives POLYAD_ERROR_DATA, and LAPACK's
// failure POLYAD_ERROR_NUMERIC.
#ifndef POLYAD_DECOMP_TENSOR_TRAIN_H
#define POLYAD_DECOMP_TENSOR_TRAIN_H

#include <polyad/decomp/iteration.h>

// With neither ranks nor an error the train is exact; with both, the smaller rank holds.
typedef struct {
    // One between each two neighbouring modes; 0 for no limit. A rank is cut to what the extents
    // and the rank before it allow.
    const int64_t *ranks;
    double relative_error; // ranks that guarantee this error are taken
} polyad_tensor_train_options;

// Core n is left rank x extent[n] x right rank, and the two outer ranks are 1. All but the last
// have orthonormal columns, as matrices with a column for each right rank.
typedef struct {
    int order;
    polyad_tensor cores[POLYAD_MAX_ORDER];
    double relative_error; // in the Frobenius norm
    polyad_notes notes;
} polyad_tensor_train_model;

// By a sequence of truncated SVDs. For given ranks the error is at most sqrt(order - 1) times the
// least possible. It costs about the size of x times a few times the rank.
POLYAD_API polyad_status polyad_tensor_train(const polyad_tensor *x,
                                             const polyad_tensor_train_options *options,
                                             polyad_tensor_train_model *model);

// The dense tensor, of any cores whose ranks match.
POLYAD_API polyad_status polyad_tensor_train_reconstruct(const polyad_tensor_train_model *model,
                                                         polyad_tensor *out);
POLYAD_API void polyad_tensor_train_model_free(polyad_tensor_train_model *model);

#endif
