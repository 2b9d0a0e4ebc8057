// The pass that counts each channel's warped values, for fitting its spline density.
#pragma once

#include "tensor/samples/pass.h"

// The samples are cut into 32 stretches, of which the even ones make one half and the odd ones the
// other. `counts` gets 2 x channels x PD_SPLINE_BINS numbers. The view is real, and has an expected
// number of samples.
polyad_status pd_warped_histograms(const pd_sample_view *view, double *counts);
