// What terms leave of a tensor's observed entries, formed entry by entry.
#pragma once

#include "decomp/cp/terms.h"
#include "decomp/observed.h"

// Sets the terms' error.
polyad_status pd_measure_terms(const pd_observed *data, pd_terms *terms);

// Adds the weighted residual times U_n' in each mode to `core`. Without terms the residual is the
// tensor, with 0 for its missing entries. All have x's type.
polyad_status pd_project_residual(const pd_observed *data, const pd_terms *terms,
                                  const polyad_tensor *bases, const polyad_tensor *core);

// The terms' dense tensor, of the output's type.
polyad_status pd_expand_terms(const pd_terms *terms, const polyad_tensor *out);
