// The least or greatest entries over some loops, and their places.
#pragma once

#include "tensor/base/status.h"
#include "tensor/engine/nest.h"

// The strides of both nests are those of a, of the places and of the values. The places are dense.
// In `searched`, which is not empty, the places' strides number the candidates.
typedef struct {
    polyad_type type;
    bool greatest;
    const void *a;
    void *values;    // may be NULL
    int64_t *places; // may be NULL
    pd_nest kept, searched;
} pd_extremes;

// Reorders the loops, then runs them. Fails only for lack of memory.
polyad_status pd_extremes_run(pd_extremes *extremes);
