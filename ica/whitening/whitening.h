// Prewhitening: the first stage of every method.
#pragma once

#include "ica/whitening/result.h"

polyad_status pd_check_whitening_options(const polyad_source *source,
                                         const polyad_ica_options *options);

// The scope owns the result.
polyad_status pd_whiten(pd_scope *scope, const polyad_source *source,
                        const polyad_ica_options *options, pd_whitening *whitening);

// The same where no method follows: wide samples keep their whole rank, and are not held.
polyad_status pd_whiten_as_asked(pd_scope *scope, const polyad_source *source,
                                 const polyad_ica_options *options, pd_whitening *whitening);

// The whitened signal, in the source's own precision.
pd_sample_view pd_whitened_view(const polyad_source *source, const pd_whitening *whitening);

// The whitening that leads to that view.
static inline const pd_whitening *pd_viewed_whitening(const pd_whitening *whitening) {
    return whitening->of_held ? whitening->of_held : whitening;
}

// The second half of pd_whiten, in signal_subspace.c: it reduces `full` to `signal`.
polyad_status pd_find_signal_subspace(pd_scope *scope, const polyad_source *source,
                                      const polyad_ica_options *options, pd_whitening *whitening);
