// The options that several methods take.
#pragma once

#include "cli/options/arguments.h"

#include <polyad/decomp.h>

// Notes count modes, slices and tensors as the command does.
static const polyad_numbering FROM_ONE = {.first_index = 1};

void declare_rank(int64_t *rank, const char *help, command_spec *spec);
void declare_ranks(index_list *ranks, command_spec *spec);
void declare_error(double *relative_error, command_spec *spec);
void declare_restarts(int64_t *starts, uint64_t *seed, command_spec *spec);
// It also shows the solver's progress.
void declare_control(polyad_control *control, command_spec *spec);
