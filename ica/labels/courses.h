// What a source's time course shows.
#pragma once

#include "tensor/dense/tensor.h"

typedef struct {
    double slow_share, fast_ratio, line_share;
    double line_frequency;
    double peak_share; // of the power, that in the strongest 3 Hz
    double beta_share; // the same, from 13 to 35 Hz
} pd_spectral_shape;

// For each column of the samples. With under a second of them the figures are NaN.
polyad_status pd_spectral_shapes(const polyad_tensor *samples, double rate,
                                 pd_spectral_shape *shapes);

typedef struct {
    double periodicity, per_minute;
    bool keeps_time; // as only a clock does
} pd_beats;

// `changes` are the differences over 20 ms.
polyad_status pd_find_beats(const double *changes, int64_t count, double rate, pd_beats *beats);
