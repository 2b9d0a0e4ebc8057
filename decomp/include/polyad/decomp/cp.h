// CP models: weighted sums of outer products of unit vectors.
//
// A result owns its tensors until its free function, which empties it and also takes an empty one;
// a call that fails leaves it untouched. Infinity gives POLYAD_ERROR_DATA, and LAPACK's failure
// POLYAD_ERROR_NUMERIC.
#ifndef POLYAD_DECOMP_CP_H
#define POLYAD_DECOMP_CP_H

#include <polyad/decomp/iteration.h>

// How a model's rank came about.
typedef enum {
    POLYAD_RANK_GIVEN,
    POLYAD_RANK_EXACT,    // the lowest at which an exact fit was found
    POLYAD_RANK_BY_ERROR, // the lowest that met the options' relative error
    POLYAD_RANK_BY_GAP,   // a gap in the spectrum, below which the rest counts as noise
    POLYAD_RANK_BY_FALL,  // the steepest fall of the fitted error
} polyad_rank_choice;

// "given", "exact", "error", "gap" or "fall".
POLYAD_API const char *polyad_rank_choice_name(polyad_rank_choice choice);

// Terms come by falling magnitude of weight, or in the order of fixed factors. In a dense model the
// weights are positive, and each vector has its largest entry positive, but for fixed ones and
// those of the last mode without a constraint. In a symmetric model all factors are views of the
// first. A real one has signed weights and each vector's largest entry positive; a complex one has
// positive weights, and that entry as near to positive as they allow.
typedef struct {
    int order;
    polyad_tensor weights; // in the factors' type
    polyad_tensor factors[POLYAD_MAX_ORDER];
    double relative_error; // in the Frobenius norm, over the observed entries
    bool is_degenerate;    // some terms are large and nearly cancel: a best fit may not exist
    polyad_convergence convergence; // of the best start
    polyad_notes notes;
    int64_t starts, starts_at_best; // that were run at this rank, and that reached its error
    polyad_rank_choice rank_choice;
    polyad_mode_set nonnegative; // the modes that were held so
    // Of a symmetric model, in float64: the leading singular values of polyad_symmetric_flatten's
    // matrix.
    polyad_tensor spectrum;
    // Of a dense model, 100 (1 - |G - I|^2 / rank), with G the least-squares Tucker core for the
    // factors. NaN if an extent is below the rank or a weight is 0.
    double core_consistency;
} polyad_cp_model;

// The residual is the relative fall of the error in a sweep. The defaults are 1e-9 (1e-6 in
// single precision) and 5000 sweeps.
typedef struct {
    int64_t starts; // the best is kept; by default until it is certain or has been met again
    uint64_t seed;
    polyad_control control;
    polyad_numbering numbering; // of the modes and slices that notes and errors name
    polyad_mode_set nonnegative;
    polyad_mode_set unimodal; // each column is non-negative, rises and then falls
    polyad_mode_set fixed;    // these keep the start's vectors
    // Its `order`, `factors` and any `weights` are read. A factor may be empty; if none is, it is
    // by default the only start.
    const polyad_cp_model *start;
    double ridge; // this times the sum of the terms' squared weights is added to the squared error
    // Real, of x's shape: each entry's squared error counts so many times. 0 makes it missing.
    const polyad_tensor *weights;
} polyad_cp_options;

// CP of a dense tensor of any type and of order 2 or more. Factor n is extent[n] x rank. NaN marks
// a missing entry, and a slice with no other gets a row of NaN. A sweep costs twice the size of x
// times the rank, and with gaps the size times the rank squared.
POLYAD_API polyad_status polyad_cp(const polyad_tensor *x, int64_t rank,
                                   const polyad_cp_options *options, polyad_cp_model *model);

// The model of new slices along `mode`, with the other factors, the weights and the terms' order
// kept, so that factor `mode` compares with the old one. x has any extent in that mode, or lacks it
// if it is one slice. The new factor is non-negative if the model's was. `options` has no start and
// no fixed modes.
POLYAD_API polyad_status polyad_cp_project(const polyad_cp_model *model, const polyad_tensor *x,
                                           int mode, const polyad_cp_options *options,
                                           polyad_cp_model *projected);

// The residual is the size of a Gauss-Newton step relative to the tensor. The defaults are 1e-10
// and 500 steps.
typedef struct {
    bool orthogonal; // the vectors are real and orthonormal: the strongest terms of maximal
                     // diagonality
    int64_t starts;  // by default, until the fit is exact or the best error has been met again
    uint64_t seed;
    polyad_control control;
    double relative_error; // take the lowest rank, up to any that is given, that meets this
    // dimension x rank: vectors for the first start, by default the only one
    const polyad_tensor *start;
    double ridge; // this times the sum of the squared weights is added to the squared error
} polyad_symmetric_cp_options;

// CP of a symmetric tensor of any type and of order 2 or more. The rank may exceed the dimension;
// 0 chooses it, and looks for weak terms that the sampling error of strong ones hides. The factor
// is dimension x rank. At a low rank the cost is about that of polyad_hoevd. NaN gives
// POLYAD_ERROR_DATA.
POLYAD_API polyad_status polyad_symmetric_cp(const polyad_symmetric *a, int64_t rank,
                                             const polyad_symmetric_cp_options *options,
                                             polyad_cp_model *model);

// Which tensor of the samples is meant.
typedef enum {
    POLYAD_CUMULANT,
    POLYAD_MOMENT // not centred
} polyad_statistic;

// The same for the statistic of order 3 or 4 of real samples, which for many channels is never
// formed. A step is then one pass of 4 T J rank operations, memory is a few matrices of J x J, and
// the relative error is an estimate. It takes neither `orthogonal` nor a `relative_error`. Where a
// cumulant's sampling error hides weak sources, the terms are fitted to the whitened samples.
POLYAD_API polyad_status polyad_symmetric_cp_of_samples(const polyad_source *source,
                                                        polyad_statistic statistic, int order,
                                                        int64_t rank,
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
