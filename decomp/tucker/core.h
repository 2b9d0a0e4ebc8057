// A tensor cut down to the subspaces in which a few terms lie.
#pragma once

#include "tensor/dense/tensor.h"

typedef struct {
    polyad_tensor tensor;                  // row-major, in double precision
    polyad_tensor bases[POLYAD_MAX_ORDER]; // of x's type; without data for a mode that stays whole
    double next_value; // about the largest singular value beyond the rank, in a mode that was cut
} pd_core;

// The mode that is best cut next to its number of `kept` directions, or -1. It passes over modes
// for which that is 0.
int pd_cheapest_cut(const polyad_tensor *x, const int64_t *kept);

// Keeps `rank` rough directions of each mode, and `spare` more. x is finite and of a safe scale. If
// nothing is cut, the core may be a view of it.
polyad_status pd_compress(const polyad_tensor *x, int64_t rank, int64_t spare, pd_core *core);

void pd_core_free(pd_core *core);
