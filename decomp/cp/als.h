// Alternating least squares for dense CP.
#pragma once

#include "decomp/solvers/monitor.h"
#include "tensor/dense/tensor.h"

// The scale of each term lies in the last factor. All factors are views of `entries`.
typedef struct {
    polyad_tensor entries;
    polyad_tensor of_mode[POLYAD_MAX_ORDER];
} pd_factors;

pd_factors pd_factors_new(pd_scope *scope, const polyad_tensor *x, int64_t rank);

// x is finite and of a safe scale. With `missing`, which marks its entries in row-major order, it
// is a row-major copy in which those entries get overwritten.
typedef struct {
    polyad_tensor x;
    double norm;         // of the observed entries
    const bool *missing; // or NULL
} pd_cp_problem;

// Improves the factors, and their relative error, which comes in as infinite if it is not known.
polyad_status pd_als(const pd_cp_problem *problem, pd_monitor *monitor, const pd_factors *factors,
                     double *error);
