// The search for a CP model of a Tucker core.
#pragma once

#include "decomp/cp/search.h"

#include <polyad/decomp/cp.h>

typedef struct {
    const polyad_tensor *core; // row-major, in double precision
    double precision;          // the epsilon of the type that it came from
    double noise;              // the variance of the entries that were cut off, or 0
    int64_t cut_rows;          // the rows that the modes have lost
    const polyad_cp_options *options;
    pd_monitor monitor;
} pd_core_problem;

// `best` has terms for the core, and no starts yet.
polyad_status pd_search_core(const pd_core_problem *problem, pd_cp_fit *best);
