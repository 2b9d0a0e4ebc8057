// Sources, mixtures and cumulants by their definitions.
#pragma once

#include "tests/support/support.h"

// Unit-variance uniform, Laplace, binary and exponential columns, in turn.
polyad_tensor *independent_sources(int64_t samples, int64_t count);

// Unit-variance symbols: 2 for BPSK, 4 for QPSK, 16 for 16-QAM, and 0 for circular Gaussian noise.
polyad_tensor *modulated_sources(int64_t samples, int64_t count, const int *symbols);

polyad_ica *fitted(const polyad_tensor *x, polyad_ica_options options);
polyad_ica *converged_fit(const polyad_tensor *x, polyad_ica_options options);

// Repeats a check with this set to each cumulant method, or to FastICA and both Picards.
extern polyad_ica_method method_under_test;
void under_each_method(void (*check)(void));
void under_each_score_method(void (*check)(void));
polyad_ica *fit_under_test(const polyad_tensor *x, polyad_ica_options options);

// Each row of `rows` times the matrix: rows matrix^T.
polyad_tensor *mixed(const polyad_tensor *rows, const polyad_tensor *matrix);

// Random orthogonal factors around singular values that fall evenly, in logarithm, from 1.
polyad_tensor *mixing_of_condition(int64_t channels, int64_t sources, double condition);

polyad_tensor *centred(const polyad_tensor *x);
double plain_moment(const polyad_tensor *x, int order, const int64_t *channels);
// The sum over all partitions of the channels.
double plain_cumulant(const polyad_tensor *x, int order, const int64_t *channels);

// The library's own, unpacked.
polyad_tensor *moment_of(const polyad_tensor *x, int order);
polyad_tensor *cumulant_of(const polyad_tensor *x, int order);

// The two signals of De Lathauwer's section 4, and their mixing matrix.
polyad_tensor *worked_example_sources(void);
polyad_tensor *worked_example_mixing(void);

// Serves a matrix in pieces of random length, with a break after each `epoch_length` samples.
typedef struct {
    const polyad_tensor *samples;
    int64_t epoch_length;
} piecewise;

polyad_source piecewise_source(piecewise *pieces);
