// Whether the observed entries determine a CP model.
#pragma once

#include "decomp/cp/constraints.h"
#include "decomp/observed.h"

#include <polyad/decomp/cp.h>

// Notes the slices with fewer entries than terms, and gives those with none a row of NaN. Notes too
// a model or terms that have run away, entries that fall into unconnected groups, and more unknowns
// than the tensor has entries.
polyad_status pd_note_undetermined(const pd_observed *data, const pd_terms *terms,
                                   bool has_hidden_term, const polyad_cp_options *options,
                                   polyad_cp_model *model);
