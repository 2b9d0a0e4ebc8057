// The leading left singular vectors of a tensor's unfolding: the step under every Tucker model.
#pragma once

#include "tensor/dense/tensor.h"

typedef struct {
    int64_t rank;        // the most to keep; 0 for all
    double allowed_loss; // the sum of squared singular values that may be dropped besides
    int64_t roughly;     // if not 0, only so many vectors matter, and only as a start
} pd_truncation;

// Makes `vectors`, of x's type and with canonical phases, and `values`, of float64. x is finite
// and of a safe scale. The long singular vectors are never formed.
polyad_status pd_leading_subspace(const polyad_tensor *x, int mode, pd_truncation truncation,
                                  polyad_tensor *vectors, polyad_tensor *values);

// About the multiplications that a rough one takes.
double pd_rough_subspace_cost(const polyad_tensor *x, int mode, int64_t rank);
