// The axes along which a real tensor is balanced and nearly diagonal, each scored against its
// noise.
#pragma once

#include "decomp/symmetric_cp/problem.h"

typedef struct {
    int order;
    int64_t count;
    polyad_tensor filters; // columns d_r, in the core's coordinates
    double *sizes;         // the length of each axis in those coordinates
    double *diagonal;      // A(d_r, ..., d_r)
    double *levels;        // its standard error is levels[r]^order
    double *scores;        // the diagonal over that
    double *purities;      // the diagonal over the typical other entry on that axis
    int64_t *ranking;      // by falling score
} pd_axes;

// Within so many of the core's leading directions. The scope owns the arrays.
polyad_status pd_axes_of(pd_scope *scope, const pd_symmetric_problem *problem, int64_t count,
                         pd_axes *axes);

// The number whose scores exceed the most that noise shows in any direction. The scores are
// uncertain where few entries give the levels, and `margin` allows for so many times that.
int64_t pd_significant_axes(const pd_axes *axes, double margin);

// The standard error, in radians, of the vector of a term along an axis.
double pd_axis_error(const pd_axes *axes, int64_t r);
