// Element-wise arithmetic and reductions. Operands have one type and shape: polyad_broadcast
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

// x - y and x / y. A zero divisor gives infinity or NaN. A complex quotient overflows only if its
// modulus does.
POLYAD_API polyad_status polyad_subtract(const polyad_tensor *x, const polyad_tensor *y,
                                         polyad_tensor *out);
POLYAD_API polyad_status polyad_divide(const polyad_tensor *x, const polyad_tensor *y,
                                       polyad_tensor *out);

// |x|, of the real type of x's precision. It neither overflows nor underflows unless |x| does.
POLYAD_API polyad_status polyad_absolute(const polyad_tensor *x, polyad_tensor *out);

// A function of each entry. It is called in any order and from several threads at once. An
// imaginary part for a real x fails the call, and leaves a given output partly written.
typedef polyad_scalar polyad_entry_function(void *context, polyad_scalar entry);
POLYAD_API polyad_status polyad_apply(polyad_entry_function *function, void *context,
                                      const polyad_tensor *x, polyad_tensor *out);

// The same for `count` contiguous entries of x's type at a time, so that the function's own loop
// can be vectorized. Its `x` and `out` may be equal. It may fail by polyad_fail, as then the call
// does.
typedef polyad_status polyad_block_function(void *context, int64_t count, const void *x, void *out);
POLYAD_API polyad_status polyad_apply_blocks(polyad_block_function *function, void *context,
                                             const polyad_tensor *x, polyad_tensor *out);

// Whether |x - y| <= absolute + relative |y| for all entries, as numpy.allclose, whose defaults are
// 1e-5, 1e-8 and false. Infinity is close only to itself, and NaN only to NaN if `nans_match`.
POLYAD_API polyad_status polyad_all_close(const polyad_tensor *x, const polyad_tensor *y,
                                          double relative, double absolute, bool nans_match,
                                          bool *are_close);

// Reductions add in double precision whatever the type.

// The sum over the listed modes, which drop out.
POLYAD_API polyad_status polyad_sum(const polyad_tensor *x, int count, const int *modes,
                                    polyad_tensor *out);

// The mean over the listed modes, which is NaN if one is empty.
POLYAD_API polyad_status polyad_average(const polyad_tensor *x, int count, const int *modes,
                                        polyad_tensor *out);

// The least or greatest entries over the listed modes, which drop out and may not be empty. As in
// NumPy, NaN wins, and complex numbers rank by their real and then their imaginary parts.
//
// `places` has room for a number for each entry of out, in row-major order. It gets where the first
// such entry lies: its index for one mode, and for several its row-major position among them, taken
// in x's order. Either out or places may be NULL.
POLYAD_API polyad_status polyad_minimum(const polyad_tensor *x, int count, const int *modes,
                                        polyad_tensor *out, int64_t *places);
POLYAD_API polyad_status polyad_maximum(const polyad_tensor *x, int count, const int *modes,
                                        polyad_tensor *out, int64_t *places);

// The sum of x conj(y) over all entries.
POLYAD_API polyad_status polyad_dot(const polyad_tensor *x, const polyad_tensor *y,
                                    polyad_scalar *value);

// The Frobenius norm. It neither overflows nor underflows unless the norm itself does.
POLYAD_API polyad_status polyad_norm(const polyad_tensor *x, double *norm);

#endif
