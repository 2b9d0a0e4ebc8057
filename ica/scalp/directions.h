// Electrodes as seen from the middle of the head.
#pragma once

#include "tensor/dense/tensor.h"

// Checks a caller's positions, and gives unit vectors that the scope owns; NaN where unknown.
polyad_status pd_directions_of(pd_scope *scope, const polyad_tensor *positions, int64_t channels,
                               polyad_tensor *directions);
