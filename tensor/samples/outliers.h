// The passes that find a few samples whose norms lie far beyond those of all others.
#pragma once

#include "tensor/samples/pass.h"

typedef struct {
    pd_span_list spans; // among the kept samples
    double
        concentration; // the mean share of an outlier's squared norm that its largest channel has
} pd_outliers;

// The most samples, up to `most`, below which a gap of a factor of about 3 opens in the norms. The
// view is standardized. The scope owns the spans.
polyad_status pd_find_outliers(pd_scope *scope, const pd_sample_view *view, int64_t most,
                               pd_outliers *found);
