// What the beamformers, measures and bounds share.
#pragma once

#include "tensor/dense/check.h"

#include <polyad/ica.h>

// All but the mixing matrix may be NULL.
typedef struct {
    const polyad_tensor *mixing, *estimate, *unmixing, *covariance;
} pd_given_matrices;

// Their checked copies in one type of double precision, which the scope owns.
typedef struct {
    polyad_type type;
    int64_t channels, sources;
    polyad_tensor mixing, estimate, unmixing, covariance;
} pd_matrices;

polyad_status pd_matrices_of(pd_scope *scope, pd_given_matrices given, pd_matrices *matrices);

// The pseudo-inverse of a tall matrix; dependent columns are refused.
polyad_status pd_left_inverse(const char *name, const polyad_tensor *matrix,
                              const polyad_tensor *out);

// The MVDR filters, given a matrix that whitens the samples.
polyad_status pd_mvdr(const polyad_tensor *whitener, const polyad_tensor *mixing,
                      const polyad_tensor *unmixing);
