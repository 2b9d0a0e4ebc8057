// A dense tensor as the target of Gauss-Newton steps.
#pragma once

#include "decomp/cp/terms.h"

// x is in double precision, and outlives the target.
pd_cp_target pd_dense_target(const polyad_tensor *x);
