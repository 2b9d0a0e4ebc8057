#pragma once

#include "cli/run/failure.h"

// A command takes its words, starting with its own name.
typedef polyad_status command(int count, char **words);

command command_ica, command_apply, command_clean, command_decompose, command_cumulant,
    command_symmetric, command_convert, command_info, command_whiten;
