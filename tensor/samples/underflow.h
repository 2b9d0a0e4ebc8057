// Whether moments that were taken in float32 may have lost their terms to underflow. Scaling keeps
// each channel's peak near 1, but not a product of channels that are never large together.
#pragma once

#include "tensor/samples/moments.h"

// `peak` is that of each channel, and 0 for one whose moments all vanish. This takes a pass, a
// cheap one, only if some other entry of the highest order is tiny. All workers get one answer.
polyad_status pd_may_have_underflowed(const pd_sample_view *view, const double *peak, int order,
                                      const double *moment, bool *may_have);
