// A square root of a Gram matrix X X' that is as accurate as an SVD of X, though it needs only
// sums over X's columns. Forming X X' squares the condition number, so where that matters X is
// roughly whitened and measured again.
#pragma once

#include "tensor/dense/tensor.h"

// Eigenvalues that spread wider than this have lost too many digits.
#define PD_WIDEST_GRAM_SPREAD 1e6

// Gives the Gram matrix of whitener X.
typedef polyad_status pd_gram_measure(const void *context, const polyad_tensor *whitener,
                                      const polyad_tensor *gram);

// root root' = X X', for matrices in double precision.
polyad_status pd_gram_root(const polyad_tensor *gram, pd_gram_measure *measure, const void *context,
                           const polyad_tensor *root);

// As pd_svd of a matrix that is not wide, without the left vectors. A very tall one goes through
// its Gram matrix, which is several times faster and as accurate.
polyad_status pd_tall_svd(const polyad_tensor *a, double *values, const polyad_tensor *right);

// The leading left vectors that go with those, as many as `left` has columns. Their values must be
// positive.
polyad_status pd_left_vectors(const polyad_tensor *a, const double *values,
                              const polyad_tensor *right, const polyad_tensor *left);
