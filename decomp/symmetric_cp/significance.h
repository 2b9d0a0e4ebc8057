// Which terms of a whitened cumulant are more than Gaussian samples would show.
#pragma once

#include "decomp/symmetric_cp/whitening.h"

// The standard error of the cumulant of independent Gaussian samples along one direction.
double pd_gaussian_error(const pd_whitening *w);

// How many of these weights, which come by falling magnitude, are above the most that such samples
// show in any direction.
int64_t pd_count_apparent(const pd_whitening *w, int64_t count, const double *weights);

typedef struct {
    int64_t apparent, significant;     // outputs, if samples were independent and as they are
    int64_t outputs[PD_MOST_WHITENED]; // the significant ones
    bool is_close;                     // one may be a slow source or slow noise
    bool may_hide; // another may be a source that the samples are too few to show
} pd_significance;

polyad_status pd_significance_of(const pd_whitening *w, pd_significance *found);
