// Packed moments and cumulants of a view's real channels, in double precision.
#pragma once

#include "tensor/samples/channel_stats.h"
#include "tensor/symmetric/symmetric.h"

// The packed tensors of each order; NULL for one that is not wanted, or is zero.
typedef struct {
    double *of_order[POLYAD_MAX_ORDER + 1];
} pd_series;

enum {
    PD_ENTRIES_BETWEEN_CHECKS = 1 << 20 // for an interruption, in a loop over a packed tensor
};

// A copy that can be interrupted. `from` is NULL for zeros.
polyad_status pd_copy_entries(const double *from, int64_t count, double *to);

// Fills the series' tensors, of orders from 2, in one pass.
polyad_status pd_moments(const pd_sample_view *view, const pd_series *moments);

// The covariance of a centred view's channels, which may be complex; any type of output.
polyad_status pd_covariance(const pd_sample_view *view, const polyad_tensor *out);

// The cumulant of a centred view, for orders from 2.
polyad_status pd_cumulant(const pd_sample_view *view, int order, polyad_symmetric *out);

// For each entry, and each way to split its indices in two, adds sign times the product of the
// entries of `with_last` at the part that holds the last index and of `others` at the other part.
polyad_status pd_add_splits(const pd_packing *packing, int order, double sign,
                            const pd_series *with_last, const pd_series *others, double *out);

// The cumulant of the given order, from central moments up to it. It replaces that moment.
polyad_status pd_cumulant_from_moments(int order, int64_t dimension, const pd_series *moments);

// polyad_complex_cumulant's matrix, from the float64 fourth cumulant of the channels' parts.
polyad_status pd_complex_cumulant_from_parts(const polyad_symmetric *of_parts,
                                             const polyad_tensor *out);

// Of a centred view with an expected number of samples.
polyad_status pd_lagged_covariances(const pd_sample_view *view, int64_t count, const int64_t *lags,
                                    const polyad_tensor *out);

// lags x outputs: the real part of each projected output's own, or 0 where no epoch is so long.
polyad_status pd_autocovariances(const pd_sample_view *view, int64_t count, const int64_t *lags,
                                 double *out);
