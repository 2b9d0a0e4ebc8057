// The check of a sample cumulant's terms against those of the whitened samples.
#pragma once

#include "decomp/cp/search.h"
#include "decomp/symmetric_cp/whitened_fit.h"

// It must stay in place.
typedef struct {
    pd_principal_axes principal;
    pd_whitened_fit whitened;
    pd_terms terms;  // its terms, of the view's cumulant and without their error; there may be none
    double *errors;  // the standard error of each vector, in radians
    bool is_settled; // no search of the cumulant itself could change their count
} pd_sample_check;

void pd_sample_check_free(pd_sample_check *check);

// A rank other than 0 must be the count of the terms. The scope owns the arrays.
polyad_status pd_sample_check_of(pd_scope *scope, const pd_sample_tensor *tensor, int64_t rank,
                                 const polyad_symmetric_cp_options *options,
                                 pd_sample_check *check);

typedef struct {
    bool is_counted;  // the check's terms are all that there are to return
    bool is_replaced; // and the plain fit's differ from them
    bool is_doubtful; // there may be other terms than those that are returned
} pd_sample_verdict;

polyad_status pd_judge_plain_fit(const pd_sample_check *check, const polyad_cp_model *plain,
                                 pd_sample_verdict *verdict);
