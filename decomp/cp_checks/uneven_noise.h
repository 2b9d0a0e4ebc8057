// How much a term lowers the error where the noise is not alike in all entries.
#pragma once

#include "decomp/observed.h"

#include <polyad/decomp/cp.h>

// The counterpart of log(e_below^2 / e^2), with each entry weighed by its noise as the residuals
// show it. `entries` counts the observed ones. `below` may be NULL, and `model` must not be exact.
polyad_status pd_fall_in_uneven_noise(const pd_observed *data, double entries,
                                      const polyad_cp_model *below, const polyad_cp_model *model,
                                      double *fall);
