// The count, mean and packed central moments of real channels, in their own units.
#pragma once

#include "tensor/samples/moments.h"

typedef struct {
    int64_t samples, channels;
    int order;
    double *mean;
    pd_series central; // from order 2
} pd_summary;

// Of no samples yet. One that serves a single cumulant leaves out the moment one order below it,
// which that does not need. The scope owns the memory.
polyad_status pd_summary_new(pd_scope *scope, int64_t channels, int order, bool for_one_cumulant,
                             pd_summary *summary);

// Overwrites the summary with that of a source. With `centres` false it takes plain moments.
polyad_status pd_summary_take(const polyad_source *source, bool centres, pd_summary *summary);

// Adds `other`, or changes nothing.
polyad_status pd_summary_merge(pd_summary *summary, const pd_summary *other);

// Into an output of any real type; for orders from 1 up to the summary's.
polyad_status pd_summary_moment(const pd_summary *summary, const polyad_symmetric *out);
polyad_status pd_summary_cumulant(const pd_summary *summary, const polyad_symmetric *out);
polyad_status pd_summary_complex_cumulant(const pd_summary *summary, const polyad_tensor *out);
