// How an array stands for a symmetric tensor.
#pragma once

#include "cli/formats/formats.h"
#include "cli/options/arguments.h"

typedef struct {
    bool symmetrize, is_stack;
    int64_t packed_order;
    // For a table of terms.
    bool is_polynomial;
    int64_t listed_order;
    polyad_listing_options listing;
} symmetric_input;

void declare_symmetric_input(symmetric_input *input, command_spec *spec);
// For a method that takes stacks too.
void declare_stack(symmetric_input *input, command_spec *spec);

// Whether the input holds every entry, as it does unless an option says otherwise.
bool is_dense(const symmetric_input *input);

// Keeps a table's reader from taking numbers that rise for headings or time, unless it was told to.
void read_as_numbers(read_options *reading);
// Does so if these options, once parsed, ask for a table of terms.
void prepare_reading(const command_spec *spec, read_options *reading);

// A view of a dense stack whose first mode counts its tensors, even if x's last one does.
polyad_status counted_first(const polyad_tensor *x, polyad_tensor *stack);

// The packed tensor, or with --stack the packed stack.
polyad_status symmetric_of(const polyad_tensor *x, const symmetric_input *input,
                           polyad_symmetric *a);
