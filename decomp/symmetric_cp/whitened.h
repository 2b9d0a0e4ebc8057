// Terms of a sample cumulant that the sampling error of stronger ones hides.
#pragma once

#include "decomp/cp/search.h"
#include "decomp/symmetric_cp/sample_tensor.h"

#include <polyad/decomp/cp.h>

typedef struct {
    pd_cp_fit fit;  // of the view's cumulant, without its error; it has no starts if none is hidden
    double *errors; // the standard error of each vector, in radians
    bool is_doubtful; // there may be more terms
} pd_whitened_terms;

// All the terms that the whitened cumulant shows, if those of `plain` differ. A rank other than 0
// must be their count. The scope owns the arrays.
polyad_status pd_find_hidden_terms(pd_scope *scope, const pd_sample_tensor *tensor, int64_t rank,
                                   const polyad_symmetric_cp_options *options,
                                   const polyad_cp_model *plain, pd_whitened_terms *found);
