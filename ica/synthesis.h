// From a model's components back to its channels.
#pragma once

#include "tensor/dense/tensor.h"

#include <polyad/ica.h>

// What each component adds to the channels, as channels x components. That is the mixing matrix,
// unless the components outnumber the directions that they span. For a checked model.
polyad_status pd_synthesis_matrix(pd_scope *scope, const polyad_ica *model,
                                  polyad_tensor *synthesis);
