// A Tucker model of a tensor with missing entries.
#pragma once

#include "decomp/observed.h"
#include "decomp/solvers/monitor.h"

#include <polyad/decomp/tucker.h>

// Fills an empty model that has its whole modes set, in the data's unit and without NaN.
polyad_status pd_complete(const pd_observed *data, const int64_t *ranks, pd_monitor *monitor,
                          polyad_tucker_model *model);

// Notes what the entries do not determine, and makes the model NaN in slices that have none. The
// core is in the caller's unit by now.
polyad_status pd_judge_completion(const pd_observed *data, polyad_numbering numbering,
                                  polyad_tucker_model *model);
