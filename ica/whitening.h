// Prewhitening: the first stage of every method.
#pragma once

#include "ica/spectrum.h"

#include <polyad/ica.h>

// z = whitener x and x = dewhitener z, for x in the units of the survey's standard feed.
typedef struct {
    pd_spectrum spectrum;
    polyad_tensor whitener, dewhitener;
    bool standardized;
} pd_whitening;

// The scope owns the result.
polyad_status pd_whiten(pd_scope *scope, const polyad_source *source,
                        const polyad_ica_options *options, pd_whitening *whitening);

// The whitened samples, in the source's own precision.
pd_feed pd_whitened_feed(const polyad_source *source, const pd_whitening *whitening);
