// The interference in each pair of components, by the method's estimating equation.
#pragma once

#include "ica/trust/equation.h"

// Fills the trust's interference and verdicts, for the outputs of these filters. `covariance` gets
// the real parts of theirs, and `is_drowned` the components that may be sensor noise.
polyad_status pd_take_figures(const polyad_ica *model, const polyad_source *source,
                              const pd_estimating_equation *equation, const polyad_tensor *filters,
                              const polyad_tensor *covariance, bool *is_drowned,
                              const polyad_ica_trust *trust);
