// The sampling error of a cumulant along one direction, where samples depend on their neighbours.
#pragma once

#include "tensor/samples/pass.h"

// For each output of a projected view in double precision, of mean 0 and variance 1: the standard
// error of its cumulant of order 3 or 4, but no more than a Gaussian of the same memory would have.
polyad_status pd_serial_errors(const pd_sample_view *view, int order, double *errors);
