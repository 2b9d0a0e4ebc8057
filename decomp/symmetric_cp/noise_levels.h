// The noise along each axis of a nearly diagonal tensor, from the entries that no term can fit.
#pragma once

#include "tensor/symmetric/symmetric.h"

// The most standard errors that noise shows along any direction in so many dimensions.
double pd_chance_score(int64_t dimension);

// A term along axis i, or nearly so, fits the entries (i, ..., i, j). The index is sorted.
static inline bool pd_is_noise_entry(int order, const int64_t *index) {
    return index[0] != index[order - 2] && index[1] != index[order - 1];
}

// The number of entries that no term can fit.
int64_t pd_noise_entries(int order, int64_t dimension);

// For a float64 tensor that has some. Diagonal entry i has the standard error levels[i]^order.
// `typical` gets the root mean square of the entries on each axis.
polyad_status pd_noise_levels(const polyad_symmetric *a, double *levels, double *typical);
