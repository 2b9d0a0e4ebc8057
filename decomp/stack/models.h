// Filling the symmetric CP models of a stack.
#pragma once

#include "decomp/stack/each.h"

#include <polyad/decomp/cp.h>
#include <polyad/decomp/cp_stack.h>

// The relative errors, which start as NaN; and the terms, which start with weight 0 along the first
// axis.
polyad_status pd_cp_stack_errors_new(const polyad_symmetric *stack, polyad_cp_stack *models);
polyad_status pd_cp_stack_terms_new(const polyad_symmetric *stack, int64_t rank,
                                    polyad_cp_stack *models);

// One tensor's leading terms; and all else of its model, whose notes it takes.
void pd_cp_stack_put_terms(const polyad_cp_stack *models, int64_t index,
                           const polyad_tensor *weights, const polyad_tensor *vectors);
void pd_cp_stack_put_fit(const polyad_cp_stack *models, polyad_cp_model *model, pd_turn *turn);

static inline double *pd_cp_stack_error(const polyad_cp_stack *models, int64_t index) {
    return (double *)models->relative_errors.data + index;
}

// Such as a voxel of the background. It keeps the terms that it starts with.
bool pd_is_zero(const polyad_symmetric *a);
