// Sweeps find the subspace of each factor quickly, but part terms that resemble each other slowly.
// Gauss-Newton steps do that, and within those subspaces they cost little.
#pragma once

#include "decomp/cp/constraints.h"
#include "decomp/cp/gauss_newton.h"
#include "decomp/observed.h"
#include "decomp/tucker/core.h"

// The tensor within the spans of the terms' factors. With gaps that is an estimate: the terms plus
// their residual over the observed share. Without `uses_terms` the residual is the whole tensor.
polyad_status pd_core_within_span(const pd_observed *data, const pd_terms *terms, bool uses_terms,
                                  pd_core *core);

// Takes terms from the tensor's modes to the core's, and back.
polyad_status pd_terms_into_core(const pd_core *core, const pd_terms *terms, const pd_terms *small);
polyad_status pd_terms_from_core(const pd_core *core, const pd_terms *small, pd_terms *terms);

// Leaves the terms as they are unless it lowers the loss. No mode is fixed; a sweep restores the
// other constraints.
polyad_status pd_step_within_span(const pd_observed *data, pd_constraints constraints,
                                  const pd_gauss_newton_options *options, pd_terms *terms);
