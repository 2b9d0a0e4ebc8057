// Conjugate gradients (Hestenes and Stiefel 1952): solves A x = b roughly, for a positive definite
// A that is known only by its products.
#pragma once

#include "tensor/base/status.h"

typedef polyad_status pd_operator(const void *context, const double *vector, double *image);

typedef struct {
    int64_t size, most_steps;
    double reduction; // of the squared remainder, at which to stop
    pd_operator *apply;
    pd_operator *precondition; // NULL for none
    const void *context;
    double *spare; // 2 size numbers
} pd_linear_system;

// `remainder` starts as b. A direction along which A does not bend upwards ends the search.
polyad_status pd_conjugate_gradients(const pd_linear_system *system, double *remainder, double *x);
