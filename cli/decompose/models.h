// The arrays and figures of the models that several methods fit. Each takes the model's tensors.
#pragma once

#include "cli/options/arguments.h"
#include "cli/recording/derived.h"
#include "cli/report/decomposition.h"

// One rank stands for all modes.
polyad_status ranks_for(const polyad_tensor *x, index_list listed, int64_t ranks[POLYAD_MAX_ORDER]);

void declare_whole(index_list *modes, command_spec *spec);
polyad_status whole_modes_for(const polyad_tensor *x, index_list listed, polyad_mode_set *modes);
void add_tucker_model(polyad_tucker_model *model, bool has_iterated, decomposition *result);
polyad_status add_symmetric_tucker_model(polyad_symmetric_tucker_model *model, bool has_iterated,
                                         bool is_packed, decomposition *result);
// All but the factors.
void add_cp_terms(polyad_cp_model *model, decomposition *result);
