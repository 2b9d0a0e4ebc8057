// CP models inside the library.
#pragma once

#include "decomp/cp/constraints.h"
#include "tensor/products/labelled.h"

#include <polyad/decomp/cp.h>

// A caller's model. A row of a factor may be NaN.
polyad_status pd_check_cp_model(const char *name, const polyad_cp_model *model);

// The sum of the outer products of the factors' columns. `weights` may be NULL.
polyad_status pd_cp_expand(const polyad_tensor *weights, const polyad_tensor *factors,
                           const polyad_tensor *out);

// Fills a model's tensors, flag and notes from terms, or for a symmetric model from its weights and
// unit vectors. `unit` multiplies the weights. Constrained vectors keep their signs, and fixed ones
// their order.
polyad_status pd_cp_export(const pd_cp_target *target, pd_constraints constraints,
                           const pd_terms *terms, double unit, polyad_type type,
                           polyad_cp_model *model);
polyad_status pd_symmetric_cp_export(const double *weights, const polyad_tensor *vectors, int order,
                                     double unit, polyad_type type, polyad_cp_model *model);

// Whether some are large and nearly cancel.
polyad_status pd_terms_are_degenerate(const pd_cp_target *target, const pd_terms *terms,
                                      bool *are_degenerate);
