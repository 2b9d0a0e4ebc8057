// Symmetric CP with orthonormal vectors, of a tensor of norm 1 in double precision.
#pragma once

#include "decomp/symmetric_cp/result.h"

// Completes an outcome that has its order and rank. A matrix may be complex. Errors up to `exact`
// count as 0.
polyad_status pd_fit_orthogonal(pd_scope *scope, const polyad_symmetric *a, double exact,
                                const polyad_symmetric_cp_options *options,
                                pd_symmetric_outcome *outcome);
