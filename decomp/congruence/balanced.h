// A stack in the basis where an exact diagonalizer is a rotation, whatever the mixing and units.
#pragma once

#include "decomp/congruence/blocks.h"

// All tensors are row-major and of one type of double precision.
typedef struct {
    // Those that have weight and are not zero. Definite ones are positive and of like size; others
    // hold the roots of their weights, and have unit norm together.
    polyad_tensor matrices;
    polyad_tensor forward, back; // rank x channels, and its right inverse
    bool is_definite;
    int64_t *kept;  // each matrix's index in the caller's stack
    double *shares; // their weights, which sum to 1
    void *spare;    // as large as the caller's stack in double precision
} pd_balanced;

// `stack` is the caller's in double precision, and `given` the type that it came in.
polyad_status pd_balance_stack(pd_scope *scope, const polyad_tensor *stack, polyad_type given,
                               const double *weights, pd_balanced *balanced);
