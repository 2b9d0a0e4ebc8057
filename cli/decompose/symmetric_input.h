// How an array stands for a symmetric tensor.
#pragma once

#include "cli/options/arguments.h"

typedef struct {
    bool symmetrize;
    int64_t packed_order;
} symmetric_input;

void declare_symmetric_input(symmetric_input *input, command_spec *spec);
polyad_status symmetric_of(const polyad_tensor *x, const symmetric_input *input,
                           polyad_symmetric *a);
