// The subspace that a real symmetric tensor of norm 1 lives in.
#pragma once

#include "tensor/symmetric/symmetric.h"

typedef struct {
    polyad_symmetric core;
    polyad_tensor basis; // dimension x the core's; empty where the core is the tensor itself
    polyad_tensor axes;  // rows: the singular vectors of the core's unfolding, strongest first
} pd_span;

// Drops the directions that together hold less than `rounding`. The scope owns the result.
polyad_status pd_span_of(pd_scope *scope, const polyad_symmetric *a, double rounding,
                         pd_span *span);

static inline bool pd_span_is_whole(const pd_span *span) {
    return span->basis.type == POLYAD_NO_TYPE;
}

// A vector of the core, in the tensor's coordinates.
void pd_span_lift(const pd_span *span, const double *x, double *lifted);

// A unit vector across a span that is not whole.
void pd_span_normal(const pd_span *span, double *normal);

// The share of a tensor's norm that may be rounding error.
static inline double pd_rounding_of(polyad_type type) {
    return pd_is_single(type) ? 5e-7 : 2e-14;
}
