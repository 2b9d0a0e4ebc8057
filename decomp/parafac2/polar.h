// The polar factor of matrices of few rows, on which LAPACK spends mostly overhead.
#pragma once

#include "tensor/dense/tensor.h"

// As pd_orthonormalize, in place, for a matrix that is not wide.
polyad_status pd_polar(const polyad_tensor *a);
