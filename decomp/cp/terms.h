// A CP model while it is being fitted, and the tensor that it is fitted to.
#pragma once

#include "tensor/dense/tensor.h"

enum {
    PD_MOST_TERMS = 4096
};

// sum_r weights[r] a_1r o ... o a_Nr, with unit vectors in double precision.
typedef struct {
    polyad_tensor vectors; // row-major: the factors, one below the other
    double *weights;       // real, of either sign
    double error;          // the norm of what they leave of the target
} pd_terms;

// A dense tensor has a factor for each mode. A symmetric one has one, which `repeats` in all.
typedef struct pd_cp_target {
    polyad_type type; // of double precision
    int factors, repeats;
    int64_t extent[POLYAD_MAX_ORDER]; // of each factor
    double norm;
    double cycles; // that a contraction takes for each term
    // Each vector's place in `out` gets the tensor contracted with the conjugates of the term's
    // other vectors.
    polyad_status (*contract)(const struct pd_cp_target *target, const polyad_tensor *vectors,
                              const polyad_tensor *out);
    // The same for the tensor less the terms, formed entry by entry, and it sets their error.
    // It may be NULL, if no error is expected to be small.
    polyad_status (*contract_residual)(const struct pd_cp_target *target, pd_terms *terms,
                                       const polyad_tensor *out);
    const void *context;
} pd_cp_target;

static inline int64_t pd_terms_rank(const pd_terms *terms) {
    return terms->vectors.extent[1];
}

// Of all factors together.
int64_t pd_target_rows(const pd_cp_target *target);
// One factor's rows of a matrix that is shaped like the vectors.
polyad_tensor pd_factor_of(const pd_cp_target *target, const polyad_tensor *vectors, int factor);

// A target that gives only the layout of a dense tensor's terms.
pd_cp_target pd_layout_of(const polyad_tensor *x);

// With weights of 0 and an infinite error. Check the scope before use.
pd_terms pd_terms_new(pd_scope *scope, const pd_cp_target *target, int64_t rank);
void pd_terms_copy(const pd_terms *from, pd_terms *to);

// Gives each vector unit length. A zero one becomes the first axis, but in the factors whose bits
// are set.
void pd_terms_normalize_keeping_zeros(const pd_cp_target *target, unsigned factors,
                                      const pd_terms *terms);

static inline void pd_terms_normalize(const pd_cp_target *target, const pd_terms *terms) {
    pd_terms_normalize_keeping_zeros(target, 0, terms);
}

// Draws the vectors of the terms from `first` on, and clears their weights.
void pd_terms_randomize(const pd_cp_target *target, uint64_t seed, int64_t first,
                        const pd_terms *terms);

// Copies the `count` terms of largest weight to the front of `to`, which is not `from`.
polyad_status pd_terms_take_strongest(const pd_terms *from, int64_t count, const pd_terms *to);

// The real part of a_r' b_r for each column r of two row-major matrices.
void pd_column_products(const polyad_tensor *a, const polyad_tensor *b, double *products);
