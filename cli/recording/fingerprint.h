// Ranks on several machines may find different files at one path.
#pragma once

#include "cli/recording/recording.h"

// All ranks call it, and all fail if their recordings differ.
polyad_status check_same_for_all(const recording *data, polyad_workers workers);
