// What a model leaves of each entry, a slab at a time.
#pragma once

#include "decomp/observed.h"

#include <polyad/decomp/cp.h>

// Row-major, in the units of the data's own tensor and of its largest weight.
typedef struct {
    double *errors; // w |x - model|^2, or NaN if the entry is missing or its weight is 0
    double *fitted; // w |model|^2
} pd_slab_squares;

// The arrays belong to the scope. A model of NULL has no terms.
polyad_status pd_slab_squares_of(pd_scope *scope, const pd_observed *data,
                                 const polyad_cp_model *model, pd_slabs cut, int64_t first,
                                 pd_slab_squares *squares);
