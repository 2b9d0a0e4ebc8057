// The squarest flattening of a symmetric tensor. Its rank is at most the tensor's, and its columns
// are combinations of the terms' outer powers of order ceil(N / 2).
#pragma once

#include "tensor/symmetric/symmetric.h"

// About left diag(values) right', with the values falling in magnitude.
typedef struct {
    int order;
    int64_t dimension;
    polyad_tensor left, right; // one row for each of the flattening's rows, and columns
    double *values;
    int64_t count; // of the values that were taken
    double rest;   // the norm of all others
} pd_flattening;

// The number of all values.
static inline int64_t pd_flattening_size(int order, int64_t dimension) {
    return polyad_symmetric_size(order / 2, dimension);
}

// Takes at least `wanted` values, or with 0 all that are above `rounding`. The scope owns them.
polyad_status pd_flattening_factor(pd_scope *scope, const polyad_symmetric *a, int64_t wanted,
                                   double rounding, pd_flattening *flattening);

// The norm of the values after the first `rank`: no fit of that rank has a smaller error.
double pd_flattening_tail(const pd_flattening *flattening, int64_t rank);
int64_t pd_flattening_rank(const pd_flattening *flattening, double rounding);

// The most terms that the span of the columns determines.
int64_t pd_flattening_capacity(int order, int64_t dimension);

// The next two give a vector for each column of `vectors`, from the span of as many leading
// columns.

// pencil.c, for at most pd_pencil_capacity terms.
int64_t pd_pencil_capacity(int order, int64_t dimension);
polyad_status pd_pencil_method(const pd_flattening *flattening, uint64_t seed,
                               const polyad_tensor *vectors);

// subspace_power.c, for at most pd_flattening_capacity terms.
polyad_status pd_subspace_power_method(const pd_flattening *flattening, uint64_t seed,
                                       const polyad_tensor *vectors);
