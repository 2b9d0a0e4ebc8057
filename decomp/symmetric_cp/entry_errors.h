// The sampling errors of a whitened cumulant's entries.
#pragma once

#include "tensor/samples/pass.h"

typedef struct {
    // Of the entries that no term along an axis can fit, in their packed order. Each variance is
    // times the number of entries that this one stands for.
    int64_t count;
    double *variances;
    double median;
    polyad_tensor drifts; // at (i, j) the variance of the entry (i, ..., i, j); 0 on the diagonal
} pd_entry_errors;

// For a projected view of white outputs in double precision. The scope owns the arrays.
polyad_status pd_entry_errors_of(pd_scope *scope, const pd_sample_view *view, int order,
                                 pd_entry_errors *errors);
