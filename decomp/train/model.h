// The dense form of a tensor train.
#pragma once

#include "decomp/input.h"

#include <polyad/decomp/tensor_train.h>

// |x - model| / |x|, entry by entry and a slab at a time.
polyad_status pd_train_error(const pd_dense_input *input, const polyad_tensor_train_model *model,
                             double *error);
