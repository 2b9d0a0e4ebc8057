// Prewhitening: the first stage of every method.
#pragma once

#include "ica/whitening/spectrum.h"

#include <polyad/ica.h>

// z = forward x and x = backward z, for x in the units of the standard view.
typedef struct {
    polyad_tensor forward, backward;
} pd_whitener;

typedef struct {
    pd_spectrum spectrum;
    pd_whitener full;   // makes the samples white, in all directions that are kept
    pd_whitener signal; // makes their signal part white, in one direction for each component
    bool standardized;
    double noise_variance;
} pd_whitening;

polyad_status pd_check_whitening_options(const polyad_source *source,
                                         const polyad_ica_options *options);

// The scope owns the result.
polyad_status pd_whiten(pd_scope *scope, const polyad_source *source,
                        const polyad_ica_options *options, pd_whitening *whitening);

// The whitened signal, in the source's own precision.
pd_sample_view pd_whitened_view(const polyad_source *source, const pd_whitening *whitening);

// The second half of pd_whiten, in signal_subspace.c: it reduces `full` to `signal`.
polyad_status pd_find_signal_subspace(pd_scope *scope, const polyad_ica_options *options,
                                      pd_whitening *whitening);
