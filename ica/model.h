// Applying a model that has been checked.
#pragma once

#include <polyad/ica/model.h>

// out = x matrix^T + the model's mean, for a matrix of the mixing's shape.
polyad_status pd_model_expand(const polyad_ica *model, const polyad_tensor *matrix,
                              const char *name, const polyad_tensor *x, polyad_tensor *out);
