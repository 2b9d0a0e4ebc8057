// Steps on a Tucker model that all its solvers take. They pass over its whole modes.
#pragma once

#include "decomp/slabs.h"

#include <polyad/decomp/tucker.h>

static inline bool pd_is_whole(const polyad_tucker_model *model, int mode) {
    return model->whole & POLYAD_MODE(mode);
}

// Replaces x by its product with a matrix in one mode.
polyad_status pd_multiply_mode(const polyad_tensor *matrix, int mode, polyad_form form,
                               polyad_tensor *x);

// x times the model's factors in those of the `modes` that are not whole.
polyad_status pd_times_factors(const polyad_tensor *x, const polyad_tucker_model *model,
                               polyad_mode_set modes, polyad_form form, polyad_tensor *out);

// Views of the parts of the model that make up one slab.
polyad_tucker_model pd_tucker_slab(const polyad_tucker_model *model, pd_slabs cut, int64_t first);

// That slab of the dense tensor.
polyad_status pd_expand_slab(const polyad_tucker_model *model, pd_slabs cut, int64_t first,
                             polyad_tensor *out);

// Turns the factors so that the core is all-orthogonal, as an HOSVD's is.
polyad_status pd_align_with_core(polyad_tucker_model *model);

// Gives each whole mode its identity and an empty list of singular values.
polyad_status pd_add_identities(polyad_tucker_model *model);
