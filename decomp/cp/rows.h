// The normal equations of each row of a factor, over that row's observed entries.
#pragma once

#include "tensor/dense/tensor.h"

// The columns conj(a_r) a_s for s <= r. Contracted with the weights, those of the other factors
// give each row's matrix.
void pd_pair_columns(const polyad_tensor *factor, const polyad_tensor *pairs);

typedef struct {
    const polyad_tensor *matrices; // a row holds the lower triangle of H
    const polyad_tensor *right;    // b
    double ridge;
    const polyad_tensor *solution; // row-major, in double precision
    // If set, the solution is real and non-negative, and likely to be positive where this matrix
    // is.
    const polyad_tensor *likely;
    bool is_solved_freely; // then only its rows with a negative entry are solved again
} pd_row_equations;

// Solves (H + ridge) a = b for each row, and gives the sum of the falls in the loss from a = 0
// of those that it solves.
polyad_status pd_solve_rows(const pd_row_equations *equations, double *explained);
