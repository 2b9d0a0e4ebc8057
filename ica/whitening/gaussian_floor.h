// Whether the weakest directions are Gaussian noise, or sources that happen to be of one size.
#pragma once

#include "tensor/samples/pass.h"

// The view's outputs are white, and worth so many independent samples in moments of order
// two and of order three.
polyad_status pd_is_gaussian_floor(const pd_sample_view *view, double for_squares, double for_cubes,
                                   bool *is_gaussian);
