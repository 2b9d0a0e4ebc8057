// Singular vectors of small matrices, on which LAPACK spends mostly overhead. None may be wide.
#pragma once

#include "tensor/dense/tensor.h"

// As pd_orthonormalize, in place.
polyad_status pd_polar(const polyad_tensor *a);

// As pd_svd without the left vectors. `right` is square.
polyad_status pd_right_singular(const polyad_tensor *a, double *values, const polyad_tensor *right);
