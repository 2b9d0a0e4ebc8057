// The pass that takes the moments up to order 4 in which at most two real channels take part.
#pragma once

#include "tensor/samples/pass.h"

// float64 matrices, indexed [p][q]: the means of y_p^2 y_q, y_p^2 y_q^2 and y_p^3 y_q.
typedef struct {
    polyad_tensor two_one, two_two, three_one;
} pd_pair_moments;

// Of a view in single precision. The scope owns the result.
polyad_status pd_take_pair_moments(pd_scope *scope, const pd_sample_view *view,
                                   pd_pair_moments *moments);
