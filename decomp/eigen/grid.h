// The largest |A x^N| in up to three dimensions, where a grid can cover the sphere.
#pragma once

#include "decomp/eigen/climber.h"

#include <polyad/decomp/eigenpairs.h>

enum {
    PD_GRID_DIMENSIONS = 3
};

static inline bool pd_takes_grid(const polyad_symmetric *a,
                                 const polyad_eigenpairs_options *options) {
    return a->dimension <= PD_GRID_DIMENSIONS && options->starts == 0;
}

// It serves all tensors of one order and dimension.
typedef struct {
    pd_form_layout layout;
    int64_t cells;
    pd_screening screening; // without a tensor
    double *points;         // [cell][point][dimension]
    double *multiplicities; // of the packed entries
    double reach; // how far a peak can rise above the grid, as a share of the range on the grid
} pd_grid;

polyad_status pd_grid_new(pd_scope *scope, int order, int64_t dimension, pd_grid *grid);

// One thread's room. It must stay where it is.
typedef struct {
    const pd_grid *grid;
    pd_screening screening;
    pd_form form;
    pd_climber climber;
} pd_grid_search;

polyad_status pd_grid_search_new(pd_scope *scope, const pd_grid *grid,
                                 const polyad_control *control, pd_grid_search *search);

// For the packed entries of a tensor of norm 1, and an empty summit.
void pd_grid_search_run(pd_grid_search *search, const double *entries, pd_summit *summit);
