// The methods of polyad decompose. Each takes an array, and adds its results to a list.
#pragma once

#include "cli/commands/arguments.h"
#include "cli/report/decomposition.h"

typedef struct {
    index_list ranks;
    double relative_error;
    bool sequential, symmetric, orthogonal, is_stack, symmetrize;
    int route;
    int64_t packed_order, starts, seed;
    polyad_control control;
} decompose_options;

typedef polyad_status decomposer(const polyad_tensor *x, const decompose_options *options,
                                 decomposition *result);

decomposer decompose_hosvd, decompose_tucker, decompose_cp, decompose_hoevd, decompose_symcp,
    decompose_diagonalize, decompose_eigenpairs;
