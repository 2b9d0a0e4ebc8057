// The order and sign in which components are returned.
#pragma once

#include "tensor/dense/tensor.h"

// The indices of `keys` from largest to smallest; ties keep their order.
void pd_order_falling(int64_t count, const double *keys, int64_t *order);

// The factor of modulus 1 that makes a vector's largest entry real and positive. Among entries
// that tie to within rounding the first counts.
pd_scalar pd_canonical_phase(const polyad_tensor *vector);

// Column j of `out` is column order[j] of x, times phases[j] unless that is NULL.
void pd_arrange_columns(const polyad_tensor *x, const int64_t *order, const pd_scalar *phases,
                        const polyad_tensor *out);

// Gives each column its canonical phase.
void pd_fix_phases(const polyad_tensor *x);
