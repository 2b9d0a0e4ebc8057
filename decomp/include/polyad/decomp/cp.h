// CP models: weighted sums of outer products of unit vectors.
//
// A result owns its tensors until its free function, which empties it and also takes an empty one;
// a call that fails leaves it untouched. Infinity gives POLYAD_ERROR_DATA, and LAPACK's failure
// POLYAD_ERROR_NUMERIC.
#ifndef POLYAD_DECOMP_CP_H
#define POLYAD_DECOMP_CP_H

#include <polyad/decomp/iteration.h>

// Terms come by falling magnitude of weight. In a dense model the weights are positive, and each
// vector but the last mode's has its largest entry positive. In a symmetric model that holds for
// the one vector, the weights are signed, and all factors are views of the first.
typedef struct {
    int order;
    polyad_tensor weights; // in the factors' type
    polyad_tensor factors[POLYAD_MAX_ORDER];
    double relative_error; // in the Frobenius norm, over the observed entries
    bool is_degenerate;    // some terms are large and nearly cancel: a best fit may not exist
    polyad_convergence convergence; // of the best start
    polyad_notes notes;
} polyad_cp_model;

// The residual is the relative fall of the error in a sweep. The defaults are 1e-9 (1e-6 in
// single precision) and 5000 sweeps.
typedef struct {
    int64_t starts; // the first is from the HOSVD and the others random; the best is kept
    uint64_t seed;
    polyad_control control;
} polyad_cp_options;

// CP of a dense tensor of any type and of order 2 or more. NaN marks a missing entry. Factor n is
// extent[n] x rank. A sweep costs twice the size of x times the rank; missing entries need a copy
// of x.
POLYAD_API polyad_status polyad_cp(const polyad_tensor *x, int64_t rank,
                                   const polyad_cp_options *options, polyad_cp_model *model);

// The residual is the size of a Gauss-Newton step relative to the tensor. The defaults are 1e-10
// and 500 steps.
typedef struct {
    bool orthogonal; // the vectors are orthonormal: the strongest terms of maximal diagonality
    int64_t starts;  // the default is 1, and 10 where the rank is too high for the power method
    uint64_t seed;
    polyad_control control;
} polyad_symmetric_cp_options;

// CP of a real symmetric tensor of order 3 or more. The rank may exceed the dimension; 0 estimates
// it. The factor is dimension x rank. Most of the cost is an SVD of polyad_symmetric_flatten's
// matrix. NaN gives POLYAD_ERROR_DATA, and so does a rank that cannot be estimated.
POLYAD_API polyad_status polyad_symmetric_cp(const polyad_symmetric *a, int64_t rank,
                                             const polyad_symmetric_cp_options *options,
                                             polyad_cp_model *model);

// The dense tensor of any model, and the packed tensor of a symmetric one. Cost: the size of `out`
// times the rank.
POLYAD_API polyad_status polyad_cp_reconstruct(const polyad_cp_model *model, polyad_tensor *out);
POLYAD_API polyad_status polyad_symmetric_cp_reconstruct(const polyad_cp_model *model,
                                                         polyad_symmetric *out);

// Pairs each term r of `a` with the term partner[r] of `b`, which has at least as many, so as to
// maximize the score: the mean over pairs of the cosine between the two terms times the ratio of
// their norms. It is 1 for equal models. Only `order`, `weights` and `factors` are read, and they
// need not be normalized. `partner` may be NULL. Cost: the rank squared times the sum of the
// extents, and the rank cubed.
POLYAD_API polyad_status polyad_cp_match(const polyad_cp_model *a, const polyad_cp_model *b,
                                         int64_t *partner, double *score);

POLYAD_API void polyad_cp_model_free(polyad_cp_model *model);

#endif
