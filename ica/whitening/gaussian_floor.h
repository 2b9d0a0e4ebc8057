// Whether the weakest directions are Gaussian noise, or sources that happen to be of one size.
#pragma once

#include "tensor/samples/pass.h"

// The view's outputs are real and white, and worth this many independent samples.
polyad_status pd_is_gaussian_floor(const pd_sample_view *view, double independent,
                                   bool *is_gaussian);
