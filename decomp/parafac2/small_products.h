// The products and inverses of one slice. On a few entries, planning a product or calling LAPACK
// costs several times as much as plain loops.
#pragma once

#include "tensor/dense/tensor.h"

// As pd_matmul_with, without PD_ACCUMULATE.
polyad_status pd_small_matmul(unsigned flags, const polyad_tensor *a, const polyad_tensor *b,
                              const polyad_tensor *c);

// c = a' b.
polyad_status pd_small_adjoint_matmul(const polyad_tensor *a, const polyad_tensor *b,
                                      const polyad_tensor *c);

// As pd_invert_positive, in place, for a matrix of doubles.
polyad_status pd_small_inverse(const polyad_tensor *a);
