// How far an output is from a Gaussian of the same memory, where samples depend on their
// neighbours.
#pragma once

#include "tensor/samples/pass.h"

// The errors are no more than such a Gaussian would have.
typedef struct {
    double cumulant_error; // the standard error of its cumulant
    double geary_score;    // its mean magnitude less a Gaussian's, in standard errors
} pd_serial_error;

// For each output of a projected view in double precision, of mean 0 and variance 1, and the
// cumulant of order 3 or 4.
polyad_status pd_serial_errors(const pd_sample_view *view, int order, pd_serial_error *errors);
