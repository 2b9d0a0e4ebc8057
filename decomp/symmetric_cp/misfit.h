// Whether what some terms leave of a whitened cumulant is more than its sampling error.
#pragma once

#include "decomp/symmetric_cp/entry_errors.h"

#include <polyad/decomp/cp.h>

// How far the squares left by the terms are above what chance would leave, in standard deviations.
// It is NaN if there are too few entries to tell.
polyad_status pd_misfit(const pd_entry_errors *errors, const polyad_symmetric *cumulant,
                        const polyad_cp_model *terms, double *misfit);
