// The pass that takes each channel's own fourth cumulant.
#pragma once

#include "tensor/samples/pass.h"

// E|y|^4 - 2 (E|y|^2)^2 - |E y^2|^2 for each channel y of a centred view in double precision.
polyad_status pd_kurtoses(const pd_sample_view *view, double *kurtoses);
