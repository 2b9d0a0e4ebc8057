// How an array stands for a symmetric tensor.
#pragma once

#include "cli/options/arguments.h"

typedef struct {
    bool symmetrize, is_stack;
    int64_t packed_order;
} symmetric_input;

void declare_symmetric_input(symmetric_input *input, command_spec *spec);
// For a method that takes stacks too.
void declare_stack(symmetric_input *input, command_spec *spec);

// A view of a dense stack whose first mode counts its tensors, even if x's last one does.
polyad_status counted_first(const polyad_tensor *x, polyad_tensor *stack);

// The packed tensor, or with --stack the packed stack.
polyad_status symmetric_of(const polyad_tensor *x, const symmetric_input *input,
                           polyad_symmetric *a);
