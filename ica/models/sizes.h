// Whether samples are of the size that a model was fitted to.
#pragma once

#include "ica/models/parts.h"
#include "ica/whitening/spectrum.h"

// Gives the model its `scales`, with the deviations that the spectrum found.
polyad_status pd_model_measure(const polyad_source *source, const pd_spectrum *spectrum,
                               polyad_ica *model);

// Refuses samples, of a checked shape, that are as if in another unit, or that these filters and
// their expansion, which may be NULL, would blow up. `is_whole` says that they are no mere block of
// a recording.
polyad_status pd_check_sizes(const polyad_ica *model, const polyad_tensor *samples,
                             const polyad_tensor *filters, const polyad_tensor *expansion,
                             bool is_whole);
