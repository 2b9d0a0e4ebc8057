// The options of symmetric CP.
#pragma once

#include "decomp/cp/terms.h"
#include "decomp/solvers/monitor.h"

#include <polyad/decomp/cp.h>

// Checks them, and starts the monitor. A start also gives the rank.
polyad_status pd_take_symmetric_cp_options(const polyad_symmetric_cp_options *options,
                                           polyad_type type, int64_t dimension, int64_t *rank,
                                           pd_monitor *monitor);
