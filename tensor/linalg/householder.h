// A QR factorization in LAPACK's form: R, with the reflections of Q below it.
#pragma once

#include "tensor/linalg/operands.h"

typedef struct {
    lapack_int m, n;
    polyad_tensor factors; // column-major, in double precision
    void *weights;
} pd_householder;

// Copies a finite matrix, which the caller may then change. The scope owns the result, which has
// room for a basis of so many columns.
polyad_status pd_householder_of(pd_scope *scope, const polyad_tensor *a, int64_t basis_columns,
                                pd_householder *h);

// `pivots` may be NULL. Otherwise it starts as zeros, and gets the columns' order, counted from 1.
polyad_status pd_householder_factor(const pd_householder *h, lapack_int *pivots);

// The leading columns of Q, at least min(m, n) of them. This uses up the factors.
polyad_status pd_householder_basis(const pd_householder *h, const polyad_tensor *q);

// Overwrites the column-major x with Q x or Q' x.
polyad_status pd_householder_apply(const pd_householder *h, bool is_adjoint,
                                   const polyad_tensor *x);

// R, with zeros below the diagonal, and as many rows as `r` has.
void pd_householder_triangle(const pd_householder *h, const polyad_tensor *r);
