// Preconditioned L-BFGS that maximizes a criterion of a square matrix by steps W <- step(D) W.
#pragma once

#include "decomp/solvers/monitor.h"
#include "tensor/dense/tensor.h"

// A criterion at one W. All matrices are float64, row-major and of one size.
typedef struct {
    polyad_tensor w;
    double value;
    polyad_tensor gradient;  // the value changes by the sum of gradient D over all entries
    polyad_tensor curvature; // for the geometry's preconditioner
    double noise;            // in the value, where that is more than float64's rounding
} pd_point;

// The set that W moves in.
typedef struct {
    polyad_status (*step)(const polyad_tensor *direction, const polyad_tensor *w,
                          const polyad_tensor *moved);
    // Applies an approximate inverse of the negated Hessian, in place.
    void (*precondition)(const pd_point *at, double *direction);
} pd_geometry;

// Rotations, by W <- exp(D) W with D skew. The preconditioner divides by the curvature.
extern const pd_geometry PD_ROTATIONS;

// Invertible matrices, by W <- W + D W. The curvature h_ij is that along the entry D_ij alone.
extern const pd_geometry PD_INVERTIBLE;

typedef struct pd_criterion {
    const pd_geometry *geometry;
    polyad_status (*evaluate)(void *context, pd_point *point);
    void *context;
    // Optional: called on each new iterate, just after its evaluation, which it may replace. It
    // says if the criterion is now another, to which the remembered steps do not apply.
    polyad_status (*revise)(const struct pd_criterion *criterion, double residual, pd_point *point,
                            bool *is_redefined);
} pd_criterion;

typedef struct {
    double tolerance;        // on each entry of the preconditioned gradient
    int64_t most_iterations; // after these it returns early, as stalled
} pd_goal;

// Improves w in place. `value` may be NULL.
polyad_status pd_quasi_newton(const pd_criterion *criterion, pd_goal goal, pd_monitor *monitor,
                              const polyad_tensor *w, double *value);
