// Matrix products and norms on checked tensors of any strides and one type.
#pragma once

#include "tensor/dense/tensor.h"

enum {
    PD_CONJUGATE_A = 1,
    PD_CONJUGATE_B = 2,
    PD_ACCUMULATE = 4
};

// c (+)= a b, with any of the flags above.
polyad_status pd_matmul_with(unsigned flags, const polyad_tensor *a, const polyad_tensor *b,
                             const polyad_tensor *c);

// c = a b, c = a' b and c = a b', with ' the conjugate transpose.
polyad_status pd_matmul(const polyad_tensor *a, const polyad_tensor *b, const polyad_tensor *c);
polyad_status pd_adjoint_matmul(const polyad_tensor *a, const polyad_tensor *b,
                                const polyad_tensor *c);
polyad_status pd_matmul_adjoint(const polyad_tensor *a, const polyad_tensor *b,
                                const polyad_tensor *c);

// Multiplies each slice along `mode` by its factor, a double; `out` may be x.
void pd_scale_mode(const polyad_tensor *x, int mode, const double *factors,
                   const polyad_tensor *out);

void pd_scale(pd_scalar factor, const polyad_tensor *x, const polyad_tensor *out);
void pd_conjugate(const polyad_tensor *x); // in place

// The sum of a conj(b) over tensors of one shape, in double precision. It cannot fail.
pd_scalar pd_dot(const polyad_tensor *a, const polyad_tensor *b);

// Scales each column to unit norm, leaving zero ones, and gives the norms.
void pd_normalize_columns(const polyad_tensor *x, double *norms);

// The Frobenius norm, free of overflow and underflow.
double pd_norm(const polyad_tensor *x);

// The scalar product, and out = alpha x + beta y, on contiguous doubles and one thread.
static inline double pd_real_dot(int64_t size, const double *x, const double *y) {
    double sum = 0;
    pd_kernels_for(POLYAD_F64)
        ->sum_along_rows(
            &(pd_strip){.rows = 1, .count = size, .a = x, .b = y, .c = &sum, .step = {1, 1}});
    return sum;
}

static inline void pd_real_combine(int64_t size, double alpha, const double *x, double beta,
                                   const double *y, double *out) {
    pd_kernels_for(POLYAD_F64)
        ->elementwise[PD_COMBINE](&(pd_strip){.rows = 1,
                                              .count = size,
                                              .a = x,
                                              .b = y,
                                              .c = out,
                                              .step = {1, 1, 1},
                                              .alpha = alpha,
                                              .beta = beta});
}
