// A few leading singular vectors of a large unfolding, in a few passes over it.
#pragma once

#include "decomp/tucker/unfolding.h"

typedef struct {
    int64_t judged;    // so many of the leading vectors must meet the tolerance
    double tolerance;  // on |M v - s u| / s
    double narrow_gap; // the tolerance shrinks where the spare values are within this share of s
    int64_t most_steps;
    bool is_rough;
} pd_krylov_goal;

// The work of one step for so many vectors, in multiplications; infinite if they are too many.
double pd_krylov_step_cost(const pd_unfolding *m, int64_t count, bool is_rough);

// Fills all columns of `vectors`, of double precision, with left singular vectors, and `values`
// with as many values.
polyad_status pd_krylov_vectors(const pd_unfolding *m, pd_krylov_goal goal,
                                const polyad_tensor *vectors, double *values, bool *has_converged);
