// CP models in folders, as polyad decompose cp writes them in any format.
#pragma once

#include "cli/run/failure.h"

#include <polyad/decomp.h>

// The model views kept arrays. A start for a tensor of this order may lack any file but one factor.
polyad_status read_cp_start(const char *folder, int order, polyad_cp_model *start, int64_t *rank);
polyad_status read_cp_model(const char *folder, polyad_cp_model *model);
