// The average of each dense tensor of a stack over the permutations of its modes. It is one
// representative plus the mean difference from it, which keeps a symmetric tensor's entries exact.
#pragma once

#include "tensor/symmetric/packing.h"

#include <math.h>

typedef struct {
    polyad_tensor dense;  // not empty, with a first mode that counts tensors of order 1 or more
    polyad_tensor packed; // row-major, with a row for each
    double *asymmetry;    // of each, relative to its norm; NULL if it does not matter
} pd_averages;

polyad_status pd_average_by_fibres(const pd_averages *wanted);

// For many tensors with short fibres. Takes a table as large as one of them.
polyad_status pd_average_by_table(const pd_averages *wanted);

// From the squared norms of the symmetric part and of the rest, both in units of about `size`.
// Differences too large to square dwarf the representatives, and so are all asymmetry.
static inline double pd_asymmetry(double size, double symmetric, double rest) {
    if (size < DBL_MIN)
        return 0;
    return isfinite(rest) ? sqrt(fmax(rest, 0) / (symmetric + rest)) : 1;
}
