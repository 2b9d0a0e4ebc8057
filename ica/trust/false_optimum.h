// Components that are still mixtures, though their method can improve them no further.
#pragma once

#include "tensor/samples/pass.h"

// Sets `is_mixed` for each such component of a view of real, centred, nearly white ones.
polyad_status pd_find_mixed_components(const pd_sample_view *components,
                                       const polyad_tensor *covariance, bool *is_mixed);
