// One sweep of alternating least squares.
#pragma once

#include "decomp/cp/constraints.h"
#include "decomp/observed.h"

typedef struct {
    const pd_observed *data;
    pd_cp_target layout;
    pd_constraints constraints;
    double ridge;
    bool ignores_gaps; // a missing entry counts as 0

    pd_terms *terms;
    polyad_tensor conjugates[POLYAD_MAX_ORDER]; // of the factors, in x's type
    polyad_tensor pairs[POLYAD_MAX_ORDER];      // of their columns, where there are gaps
    polyad_tensor grams[POLYAD_MAX_ORDER];      // where there are none
    polyad_tensor normal, triangle, solution;
    double explained; // the fall in the loss from that of no terms
} pd_sweeper;

// Gives room to a sweeper whose data and `ignores_gaps` are set.
polyad_status pd_sweeper_start(pd_scope *scope, int64_t rank, pd_sweeper *sweeper);

// The vectors need not have unit length or meet the constraints before. The error becomes infinite.
polyad_status pd_sweep(pd_sweeper *sweeper, pd_terms *terms);

// Sets the error of the terms that were swept last.
polyad_status pd_sweep_error(const pd_sweeper *sweeper);

double pd_sweep_cycles(const pd_observed *data, int64_t rank);
