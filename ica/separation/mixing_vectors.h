// Mixing vectors of whitened samples z, in any number, from the symmetric CP of their cumulant.
#pragma once

#include "tensor/dense/tensor.h"
#include "tensor/samples/pass.h"

#include <polyad/decomp.h>

enum {
    PD_MOST_VECTORS = 128
};

// A source that the covariance gives no power is given this much, so that it has a filter.
#define PD_LEAST_POWER 1e-4
// A vector with this standard error, in radians, may be twice as far off.
#define PD_LOOSE_ANGLE 0.15

// What the test of the misfit says.
typedef enum {
    PD_MISFIT_UNTESTED,
    PD_MISFIT_BY_CHANCE, // sampling error and white noise explain it
    PD_MISFIT_SIGNIFICANT
} pd_misfit_verdict;

typedef struct {
    polyad_cp_model terms; // C = sum_r w_r a_r o ... o a_r
    polyad_tensor powers;  // the p_r for which sum_r p_r a_r a_r' is nearest to E[z z'] = 1
    double misfit;         // what that leaves, relative to the identity's norm
    polyad_tensor errors;  // the standard error of each a_r, in radians
    pd_misfit_verdict verdict;
} pd_mixing_vectors;

// A count of 0 is chosen by the decomposition.
polyad_status pd_mixing_vectors_fit(const polyad_symmetric *c, int64_t count,
                                    const polyad_symmetric_cp_options *options,
                                    pd_mixing_vectors *vectors);
void pd_mixing_vectors_free(pd_mixing_vectors *vectors);

// J'J of the fit, for changes of the vectors w_r a_r, one after another.
void pd_mixing_vectors_curvature(const pd_mixing_vectors *vectors, const polyad_tensor *curvature);

// In covariance_misfit.c: sets the verdict, in three passes. It does nothing above 16
// directions.
polyad_status pd_test_misfit(const pd_sample_view *whitened, pd_mixing_vectors *vectors);

// In source_count.c: replaces the vectors by more or fewer, where the covariance speaks for those.
// They come back with their verdict.
polyad_status pd_revise_count(const pd_sample_view *whitened, const polyad_symmetric *c,
                              const polyad_symmetric_cp_options *options, pd_mixing_vectors *best);

static inline int64_t pd_vector_count(const pd_mixing_vectors *vectors) {
    return vectors->terms.weights.extent[0];
}
