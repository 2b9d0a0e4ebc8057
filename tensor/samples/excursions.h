// The pass that finds where most channels of a view are far from their usual values at once.
#pragma once

#include "tensor/samples/kept.h"
#include "tensor/samples/pass.h"

// A sample is marked if over half of its channels lie farther than their limits from their centres.
// Gives the rising spans of kept samples in which most of 17 in a row are marked, with 16 more on
// each side. The scope owns them.
polyad_status pd_find_excursions(pd_scope *scope, const pd_sample_view *view, const double *centres,
                                 const double *limits, pd_span_list *found);
