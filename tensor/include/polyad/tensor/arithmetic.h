// Element-wise arithmetic and reductions. Operands have one type and shape: a zero stride
// repeats a smaller tensor. An element-wise output may be exactly one of the inputs.
//
// Outputs follow dense.h. Each call is one pass over its operands, with no temporary of their size.
#ifndef POLYAD_TENSOR_ARITHMETIC_H
#define POLYAD_TENSOR_ARITHMETIC_H

#include <polyad/tensor/dense.h>

// alpha x, alpha x + beta y, the Hadamard product of x and y, and the conjugate of x.
POLYAD_API polyad_status polyad_scale(polyad_scalar alpha, const polyad_tensor *x,
                                      polyad_tensor *out);
POLYAD_API polyad_status polyad_add(polyad_scalar alpha, const polyad_tensor *x, polyad_scalar beta,
                                    const polyad_tensor *y, polyad_tensor *out);
POLYAD_API polyad_status polyad_hadamard(const polyad_tensor *x, const polyad_tensor *y,
                                         polyad_tensor *out);
POLYAD_API polyad_status polyad_conjugate(const polyad_tensor *x, polyad_tensor *out);

// Reductions add in double precision whatever the type.

// The sum over the listed modes, which drop out.
POLYAD_API polyad_status polyad_sum(const polyad_tensor *x, int count, const int *modes,
                                    polyad_tensor *out);

// The sum of x conj(y) over all entries.
POLYAD_API polyad_status polyad_dot(const polyad_tensor *x, const polyad_tensor *y,
                                    polyad_scalar *value);

// The Frobenius norm. It neither overflows nor underflows unless the norm itself does.
POLYAD_API polyad_status polyad_norm(const polyad_tensor *x, double *norm);

#endif
