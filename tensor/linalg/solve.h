// Linear systems, orthogonal bases and unsymmetric eigenvectors. All matrices have one type of
// double precision and any strides.
#pragma once

#include "tensor/dense/tensor.h"

// Overwrites the row-major Hermitian a, of which the lower triangle is read, with its Cholesky
// factor. False if a is not positive definite.
bool pd_cholesky(const polyad_tensor *a);

// Also overwrites the contiguous vector b with a^-1 b.
bool pd_solve_positive(const polyad_tensor *a, void *b);

// The x of least norm that minimizes |a x - b|, for an `a` that is not wide.
polyad_status pd_least_squares(const polyad_tensor *a, const polyad_tensor *b,
                               const polyad_tensor *x);

// The leading columns of Q in a = Q R: at least as many as a has, so further ones complete a's
// span. `q` may be `a`.
polyad_status pd_orthogonal_basis(const polyad_tensor *a, const polyad_tensor *q);

// Makes nearly orthogonal columns orthonormal, each against those before it. That is much faster
// than pd_orthogonal_basis, on which it falls back.
polyad_status pd_straighten_columns(const polyad_tensor *q);

// The right eigenvectors of a square matrix. A real matrix gives a complex pair as its real and
// imaginary parts. `vectors` may be `a`.
polyad_status pd_eigenvectors(const polyad_tensor *a, const polyad_tensor *vectors);
