// Least squares for one part of a Tucker model at a time, over the observed entries.
#pragma once

#include "decomp/observed.h"
#include "decomp/tucker/model.h"

// x - model, with zeros in the gaps, into a tensor of x's shape.
polyad_status pd_masked_residual(const pd_observed *data, const polyad_tucker_model *model,
                                 const polyad_tensor *residual);

// Moves the core most of the way to the best for the factors, given the model's residual.
polyad_status pd_refit_core(const pd_observed *data, const polyad_tensor *residual,
                            polyad_tucker_model *model);

// Makes one factor the best for the rest, with `ridge` times its squared norm added to the error.
// Its columns are then no longer orthonormal.
polyad_status pd_refit_factor(const pd_observed *data, int mode, double ridge,
                              polyad_tucker_model *model);
