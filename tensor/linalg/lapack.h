// Factorizations of matrices of any type and strides, computed in double precision.
// An output that is not wanted may be NULL. Inputs that are not finite are refused.
#pragma once

#include "tensor/dense/tensor.h"

// a = vectors diag(values) vectors' for a Hermitian a, with the values falling. `vectors` may have
// fewer columns; then it and `values` get only that many leading ones.
polyad_status pd_eigh(const polyad_tensor *a, double *values, const polyad_tensor *vectors);

// a = left diag(values) right, with the min(rows, columns) values falling. `left` and `right` may
// have fewer columns and rows than that, and then get the leading ones; or more, which complete
// their spans.
polyad_status pd_svd(const polyad_tensor *a, const polyad_tensor *left, double *values,
                     const polyad_tensor *right);

// The same with all vectors, for a matrix that is not wide. However its rows and columns are
// graded, the small values keep their digits. It takes several times as long.
polyad_status pd_graded_svd(const polyad_tensor *a, const polyad_tensor *left, double *values,
                            const polyad_tensor *right);

// The pseudo-inverse of a positive semidefinite matrix. Eigenvalues below about `epsilon` times the
// largest count as 0. `out` may be `a`.
polyad_status pd_invert_positive(const polyad_tensor *a, double epsilon, const polyad_tensor *out);

// The matrix with orthonormal columns that is nearest to a tall one. `out` may be `a`.
polyad_status pd_orthonormalize(const polyad_tensor *a, const polyad_tensor *out);
