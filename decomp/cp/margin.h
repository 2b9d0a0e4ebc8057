// How far terms are from being fewer.
#pragma once

#include "decomp/cp/pencil.h"

// A margin this many times the next singular value shows that no term is missed.
#define PD_CLEAR_GAP 2.0

// The least singular value that the terms have in two of the groups' unfoldings. A fit that misses
// a term leaves at least the tensor's own such value, so an error far below the margin shows that
// no other start can do better.
polyad_status pd_terms_margin(const pd_cp_target *layout, const pd_grouping *groups,
                              const pd_terms *terms, double *margin);
