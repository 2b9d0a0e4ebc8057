// The two stages of symmetric CP, on a float64 tensor of norm 1.
#pragma once

#include "decomp/solvers/monitor.h"
#include "tensor/symmetric/symmetric.h"

// The squarest flattening is left diag(values) right', with the values falling in magnitude.
typedef struct {
    int order;
    int64_t dimension;
    polyad_tensor left, right;
    double *values;
    int64_t count;
    int64_t above_rounding; // how many values are more than the input's rounding
} pd_flattening;

// The scope owns the result. `epsilon` is that of the caller's type.
polyad_status pd_flattening_factor(pd_scope *scope, const polyad_symmetric *a, double epsilon,
                                   pd_flattening *flattening);
polyad_status pd_flattening_rank(const pd_flattening *flattening, int64_t *rank);

// The most terms that the flattening determines.
int64_t pd_flattening_capacity(const pd_flattening *flattening);

// Kileel and Pereira's subspace power method: a unit vector for each column, of which there are at
// most the capacity and `above_rounding`.
polyad_status pd_subspace_power_method(const pd_flattening *flattening, uint64_t seed,
                                       const polyad_tensor *vectors);

// Finds the weights of the row-major unit vectors, then improves both by damped Gauss-Newton steps.
polyad_status pd_polish_terms(const polyad_symmetric *a, pd_monitor *monitor, double *weights,
                              const polyad_tensor *vectors, double *error);
