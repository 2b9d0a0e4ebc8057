// A dense tensor as the target of Gauss-Newton steps, and its algebraic start.
#pragma once

#include "decomp/cp/terms.h"

// x is of double precision, and outlives the target.
pd_cp_target pd_dense_target(const polyad_tensor *x);

// Whether two extents reach the rank.
bool pd_has_pencil(const pd_cp_target *target, int64_t rank);

// Sets the terms' unit vectors. The leading slices of each mode must span its factor.
polyad_status pd_dense_pencil(const pd_cp_target *target, uint64_t seed, const pd_terms *terms);
