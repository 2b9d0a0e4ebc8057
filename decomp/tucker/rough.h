// A basis for the leading eigenvectors of a Gram matrix, where a gap parts them from the rest.
#pragma once

#include "tensor/dense/tensor.h"

// Fills the columns of `vectors`, of double precision, whose first `judged` then span those
// eigenvectors  roughly, and gives their Rayleigh quotients. Without a gap it finds nothing.
polyad_status pd_rough_eigenvectors(const polyad_tensor *gram, int64_t judged, double *values,
                                    const polyad_tensor *vectors, bool *is_found);
