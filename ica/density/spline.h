// One source's density, fitted to its histogram as in Eilers and Marx's P-splines (1996). The log
// density of y is a cubic B-spline g in u = asinh(1.5 y), which gives it power-law
// tails. Its coefficients c maximize
//
//     E g(u) - log(integral of exp g dy) - penalty |third differences of c|^2 / 2.
#pragma once

#include "tensor/kernels/kernels.h"

#define PD_GAUSSIAN_ENTROPY 1.4189385332046727

enum {
    PD_SPLINE_SIZE = PD_SPLINE_INTERVALS + 3
};

typedef struct {
    double c[PD_SPLINE_SIZE];   // normalized
    double independent_samples; // that its histogram is worth
    double stiffness;  // the penalty times the number of independent samples; 0 before a fit
    double negentropy; // how far the maximum above exceeds a standard Gaussian's
} pd_spline_density;

// Improves on the density so far. `shares` has PD_SPLINE_BINS numbers that add up to 1. With
// `adapts`, the stiffness follows the histogram too.
void pd_spline_fit(const double *shares, double independent_samples, bool adapts,
                   pd_spline_density *density);

// Writes its cubics into one column of pd_scoring's `splines`.
void pd_spline_lay_out(const pd_spline_density *density, double *column, int64_t stride);
