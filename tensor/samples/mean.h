// The pass that takes only the mean.
#pragma once

#include "tensor/samples/source.h"

// Fills a vector with each channel's mean, which is exact for a constant channel. Refuses what
// pd_channel_stats_take does.
polyad_status pd_mean(const polyad_source *source, const polyad_tensor *out);
