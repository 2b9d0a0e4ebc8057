// Newton's method for A x^N on the unit sphere, for a float64 tensor of norm 1.
#pragma once

#include "tensor/symmetric/symmetric.h"

#include <polyad/decomp/eigenpairs.h>

typedef enum {
    PD_CLIMB,
    PD_DESCEND,
    PD_ANY_PAIR
} pd_heading;

typedef struct {
    double *vector;
    double value, residual;
    polyad_eigenpair_kind kind;
} pd_eigenpair;

// Moves the pair's unit vector until its residual is within the tolerance, or the steps run out.
// `shared` keeps two modes, for one vector; it is only read.
polyad_status pd_find_eigenpair(const pd_contractor *shared, int64_t dimension, pd_heading heading,
                                const polyad_control *control, pd_eigenpair *pair);
