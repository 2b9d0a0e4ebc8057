// The passes that measure how large the channels of a view are, as a rule and at their peaks.
#pragma once

#include "tensor/samples/pass.h"

// The middle value, or the upper of two. It reorders the values.
double pd_median(double *values, int64_t count);

// For each real channel: its median, and the median distance from that. They come from at most a
// few hundred samples, spread over the view's expected number.
polyad_status pd_take_medians(const pd_sample_view *view, double *centres, double *distances);

// For each real channel, the sums of the second and then of the fourth powers of its distance from
// its centre.
polyad_status pd_sum_even_powers(const pd_sample_view *view, const double *centres, double *sums);
