// Linear algebra on matrices, and on stacks of them. The manual is docs/linalg.md.
//
// The last two modes hold the matrices. Any before them are a stack, and the stacks of two operands
// broadcast as in NumPy. Operands share one type. Outputs follow dense.h, and may overlap neither
// an input nor each other. Below, a is m x n, k = min(m, n), and ' is the conjugate transpose.
//
// All but the product compute in double precision. They fail with POLYAD_ERROR_DATA for an entry
// that is not finite or a result that its type cannot hold, and name the first such matrix. After
// that failure, or POLYAD_ERROR_INTERRUPTED, an output that the caller gave may be partly written.
#ifndef POLYAD_TENSOR_LINALG_H
#define POLYAD_TENSOR_LINALG_H

#include <polyad/tensor/products.h>

// The product of a and b in the given forms. A vector is a row on the left and a column on the
// right, its mode drops out, and POLYAD_ADJOINT conjugates it.
POLYAD_API polyad_status polyad_matmul(const polyad_tensor *a, polyad_form a_form,
                                       const polyad_tensor *b, polyad_form b_form,
                                       polyad_tensor *out);

// The x with a x = b, and the inverse, for a square a. b holds matrices, unless it is one vector.
// They refuse an a that is singular in double precision however its rows and columns are scaled.
POLYAD_API polyad_status polyad_solve(const polyad_tensor *a, const polyad_tensor *b,
                                      polyad_tensor *x);
POLYAD_API polyad_status polyad_inv(const polyad_tensor *a, polyad_tensor *out);

// The x of least norm that minimizes |a x - b|, and the pseudo-inverse. Singular values up to
// `cutoff` times the largest count as 0. A cutoff of 0 stands for max(m, n) DBL_EPSILON, or in
// single precision at least 4 sqrt(k) FLT_EPSILON, and cuts nothing from a matrix that is merely
// badly scaled. `rank` may be NULL, and is float64 with the shape of the stack.
POLYAD_API polyad_status polyad_lstsq(const polyad_tensor *a, const polyad_tensor *b, double cutoff,
                                      polyad_tensor *x, polyad_tensor *rank);
POLYAD_API polyad_status polyad_pinv(const polyad_tensor *a, double cutoff, polyad_tensor *out,
                                     polyad_tensor *rank);

// The same for stacks of vectors, which the last modes of b and x hold.
POLYAD_API polyad_status polyad_solve_vectors(const polyad_tensor *a, const polyad_tensor *b,
                                              polyad_tensor *x);
POLYAD_API polyad_status polyad_lstsq_vectors(const polyad_tensor *a, const polyad_tensor *b,
                                              double cutoff, polyad_tensor *x, polyad_tensor *rank);

// The determinant; or, free of overflow and underflow, sign exp(logarithm). The sign has modulus 1
// and the logarithm is real; for a determinant of 0 they are 0 and minus infinity.
POLYAD_API polyad_status polyad_det(const polyad_tensor *a, polyad_tensor *out);
POLYAD_API polyad_status polyad_slogdet(const polyad_tensor *a, polyad_tensor *sign,
                                        polyad_tensor *logarithm);

// The lower triangular l with a = l l'. Refuses an a that is not Hermitian and positive definite.
POLYAD_API polyad_status polyad_cholesky(const polyad_tensor *a, polyad_tensor *l);

// a = q r, where q has k orthonormal columns, or m if `complete`, and r is upper triangular with a
// real diagonal that is not negative. Either output may be NULL.
POLYAD_API polyad_status polyad_qr(const polyad_tensor *a, bool complete, polyad_tensor *q,
                                   polyad_tensor *r);

// a = u diag(values) vh, with k real, falling values. u has k orthonormal columns and vh k such
// rows, or m and n if `complete`. Any output may be NULL. May fail with POLYAD_ERROR_NUMERIC.
POLYAD_API polyad_status polyad_svd(const polyad_tensor *a, bool complete, polyad_tensor *u,
                                    polyad_tensor *values, polyad_tensor *vh);

// a = vectors diag(values) vectors', with real, rising values. Either output may be NULL. Refuses
// an a that is not Hermitian, and may fail with POLYAD_ERROR_NUMERIC.
POLYAD_API polyad_status polyad_eigh(const polyad_tensor *a, polyad_tensor *values,
                                     polyad_tensor *vectors);

#endif
