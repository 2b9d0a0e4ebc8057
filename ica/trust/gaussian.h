// What a fit can say by itself about components that only chance has chosen.
#pragma once

#include "ica/trust/equation.h"

// Notes two or more that are no further from Gaussian than noise would be. It takes a pass only if
// two have small cumulants.
polyad_status pd_note_gaussian_components(const polyad_source *source,
                                          const pd_estimating_equation *equation,
                                          polyad_ica *model);
