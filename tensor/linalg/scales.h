// Scaling rows and columns by powers of two, which changes no digit. The matrices are finite,
// column-major and in double precision.
#pragma once

#include "tensor/dense/tensor.h"

// The power of two that brings a size between 1 and 2, or as near as it can; 1 for 0.
double pd_inverse_power(double size);

// Those of the largest entry in each row (mode 0) or column. Gives the ratio of the highest factor
// to the lowest, among the lines that are not zero.
double pd_find_scales(const polyad_tensor *a, int mode, double *factors);

// The same, and applies them.
double pd_equilibrate(const polyad_tensor *a, int mode, double *factors);

// The largest sum of a row's |re| + |im|. `sums` gets all of them.
double pd_row_sums(const polyad_tensor *a, double *sums);
