// The parts of a model.
#pragma once

#include "tensor/dense/check.h"

#include <polyad/ica.h>

polyad_status pd_check_model(const polyad_ica *model);
polyad_status pd_check_channel_names(const char *const *names, int64_t count);

// Gives the model its own copy of the names, which may be NULL.
polyad_status pd_model_name_channels(const char *const *names, polyad_ica *model);
