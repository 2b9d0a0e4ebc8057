// Whether each term of a CP model is needed, and can be told from the others.
#pragma once

#include "decomp/cp/constraints.h"
#include "decomp/observed.h"

#include <polyad/decomp/cp.h>

// Notes the terms that add only rounding, and two terms that can be merged or mixed.
polyad_status pd_note_indistinct_terms(const pd_observed *data, const pd_terms *terms,
                                       const polyad_cp_options *options, polyad_notes *notes);
