// How nearly a tensor is, within the spans of a CP model's factors, that model alone.
#pragma once

#include "decomp/cp/terms.h"
#include "decomp/observed.h"

// In percent, or NaN where the least-squares core is not determined.
polyad_status pd_core_consistency(const pd_observed *data, const pd_terms *terms,
                                  double *consistency);
