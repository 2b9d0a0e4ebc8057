// Newton's method for one real eigenpair.
#pragma once

#include "decomp/eigen/problem.h"

typedef enum {
    PD_CLIMB,
    PD_DESCEND,
    PD_ANY_PAIR
} pd_heading;

// One thread's room.
typedef struct {
    const pd_eigenproblem *problem;
    const polyad_control *control;
    int64_t n;
    double *monomials, *packed;
    polyad_tensor matrix; // A x^(N-2); then the Hessian's eigenvectors, in rows
    double *gradient, *curvatures, *step, *origin;
    double side; // the sign of the sum of x[i]^(power + 1)
} pd_newton;

polyad_status pd_newton_new(pd_scope *scope, const pd_eigenproblem *problem,
                            const polyad_control *control, pd_newton *work);

// Moves the pair's vector, of any norm, until its residual is within the tolerance or the steps run
// out, and classifies it.
polyad_status pd_find_eigenpair(pd_newton *work, pd_heading heading, pd_eigenpair *pair);

// Sorts the pairs by falling value, and keeps one of each among those that are solved.
polyad_status pd_keep_distinct(const pd_eigenproblem *problem, const polyad_control *control,
                               pd_found_pairs *found);
