// Whether the observed entries tie the slices of two modes together.
#pragma once

#include "decomp/observed.h"

// An observed entry joins its two slices. Gives the number of groups among the `occupied` slices
// that have entries at all.
polyad_status pd_count_groups(const pd_observed *data, const int modes[2], int64_t occupied,
                              int64_t *groups);
