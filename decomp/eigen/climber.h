// Climbing |A x^N| on the unit sphere from many starts, several at a time, and keeping the highest.
#pragma once

#include "tensor/symmetric/form.h"

#include <polyad/decomp/iteration.h>

typedef struct {
    double *vector;
    double value, residual;
    int64_t starts, starts_at_best;
} pd_summit;

// Takes the other's vector, whose entries lie `stride` apart, if it is the better one.
void pd_summit_merge(int64_t dimension, const pd_summit *other, int64_t stride, pd_summit *summit);

static inline polyad_convergence pd_summit_convergence(const pd_summit *summit,
                                                       const polyad_control *control) {
    return (polyad_convergence){.stop = summit->residual <= control->tolerance ? POLYAD_CONVERGED
                                                                               : POLYAD_LIMIT,
                                .iterations = summit->starts,
                                .residual = summit->residual};
}

// One thread's room, and the starts that wait for their turn.
typedef struct {
    const pd_form *form;
    const pd_kernels *kernels;
    pd_climb climb;
    int64_t waiting;
    double *sign;
} pd_climber;

polyad_status pd_climber_new(pd_scope *scope, const pd_form *form, const polyad_control *control,
                             pd_climber *climber);

// A unit start, from which sign A x^N is climbed. The summit is known only after the last call.
void pd_climber_add(pd_climber *climber, const double *x, double sign, pd_summit *summit);
void pd_climber_finish(pd_climber *climber, pd_summit *summit);

// |A - value x^N| for a float64 tensor of norm 1.
double pd_summit_error(int order, int64_t dimension, const double *entries,
                       const pd_summit *summit);
