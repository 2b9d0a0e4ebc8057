// Each command takes its words, starting with its own name.
#pragma once

#include "cli/failure.h"

polyad_status command_ica(int count, char **words);
