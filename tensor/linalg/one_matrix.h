// The operations of kernels/matrices.h on one finite matrix of any size, through LAPACK. They judge
// what the kernel does not vouch for. A failure with POLYAD_ERROR_DATA completes the sentence "the
// matrix ...".
#pragma once

#include "tensor/dense/tensor.h"

typedef struct {
    const polyad_tensor *a, *b; // b, like each result, may be NULL
    const polyad_tensor *result[3];
    double cutoff;
    bool ignores_scales;
} pd_one_matrix;

typedef polyad_status pd_one_operation(const pd_one_matrix *job);

pd_one_operation pd_solve_one, pd_determinant_one, pd_log_determinant_one; // lu.c
pd_one_operation pd_least_squares_one;                                     // least_squares.c
pd_one_operation pd_cholesky_one, pd_eigh_one;                             // hermitian.c
pd_one_operation pd_qr_one;                                                // householder.c
