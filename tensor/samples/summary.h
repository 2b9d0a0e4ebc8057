// The count, mean and packed central moments of real channels.
#pragma once

#include "tensor/samples/moments.h"

typedef struct {
    polyad_type type; // of the samples and the results
    int64_t samples, channels;
    int order;
    bool for_one_cumulant;
    double *mean;
    double
        *peak; // about the largest distance from the mean; one for both parts of a complex channel
    pd_series central; // from order 2, of the channels times pd_scale_for(peak)
} pd_summary;

// Of no samples yet. One that serves a single cumulant leaves out the moment one order below it,
// which that does not need. The scope owns the memory.
polyad_status pd_summary_new(pd_scope *scope, polyad_type type, int64_t channels, int order,
                             bool for_one_cumulant, pd_summary *summary);

// Overwrites the summary with that of a source. With `centres` false it takes plain moments.
polyad_status pd_summary_take(const polyad_source *source, bool centres, pd_summary *summary);

// Adds `other`, or changes nothing.
polyad_status pd_summary_merge(pd_summary *summary, const pd_summary *other);

// Writes a statistic of the scaled channels, of an order from 2, in their own units. It overwrites
// `entries`. Like the next three it fails, with `out` untouched, if the type cannot hold the
// result.
polyad_status pd_summary_write(const pd_summary *summary, double *entries,
                               const polyad_symmetric *out);

// For orders from 1 up to the summary's.
polyad_status pd_summary_moment(const pd_summary *summary, const polyad_symmetric *out);
polyad_status pd_summary_cumulant(const pd_summary *summary, const polyad_symmetric *out);
polyad_status pd_summary_complex_cumulant(const pd_summary *summary, const polyad_tensor *out);
