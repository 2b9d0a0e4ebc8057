// Least squares for columns that are non-negative, rise and then fall.
#pragma once

#include "decomp/cp/rows.h"

// Gives each column of a float64 matrix the nearest such column.
polyad_status pd_make_unimodal(const polyad_tensor *matrix);

// Improves a real solution whose columns are such already, and gives its fall in the loss from 0.
polyad_status pd_improve_unimodal(const pd_row_equations *equations, double *explained);
