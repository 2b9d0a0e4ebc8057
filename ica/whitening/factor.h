// A factor F of the samples' covariance F F', with a column for each direction that they can span.
#pragma once

#include "tensor/samples/channel_stats.h"

// Of the standard view, in which `varying` channels are not constant. Also gives their deviations,
// in an array that starts as zeros. The scope owns the factor.
polyad_status pd_covariance_factor(pd_scope *scope, const polyad_source *source,
                                   const pd_channel_stats *stats, int64_t varying,
                                   double *deviation, polyad_tensor *factor);
