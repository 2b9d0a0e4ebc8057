// Statistics are taken of channels that powers of two have brought near 1. This brings them back to
// the channels' own units, or says that the result's type cannot hold them.
#pragma once

#include "tensor/dense/check.h"

// What one index contributes to an entry.
typedef struct {
    int exponent;  // the entry is to be multiplied by 2 to this power
    double spread; // the scaled channel's root mean square, which sets the size of rounding errors
} pd_unit;

// Of a channel that was multiplied by pd_scale_for(peak).
pd_unit pd_unit_of(double peak, double mean_square);

static inline pd_unit pd_unit_product(pd_unit a, pd_unit b) {
    return (pd_unit){.exponent = a.exponent + b.exponent, .spread = a.spread * b.spread};
}

// Whether products of `order` such channels are so far from the ends of the type's range that they
// need no scaling and no check.
bool pd_are_ordinary(polyad_type type, int order, const double *peak, int64_t channels);

// These work in place, on contiguous entries in double precision that are to be stored as `type`.
// They fail if that would lose more than the sums' own rounding did. Orders are from 2.
polyad_status pd_restore_entry(polyad_type type, pd_unit unit, double *entry);
polyad_status pd_restore_packed(polyad_type type, const pd_unit *units, int order, int64_t channels,
                                double *entries);
// A square matrix, or a stack of them.
polyad_status pd_restore_matrices(polyad_type type, const pd_unit *units,
                                  const polyad_tensor *matrices);
