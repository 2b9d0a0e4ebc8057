// Whether the observed entries determine a CP model.
#pragma once

#include "decomp/observed.h"

#include <polyad/decomp/cp.h>

// Notes the slices with fewer entries than terms, and gives those with none a row of NaN. Notes too
// a model with more unknowns than the tensor has entries.
polyad_status pd_note_undetermined(const pd_observed *data, const polyad_numbering *numbering,
                                   polyad_cp_model *model);
