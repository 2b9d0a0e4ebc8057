// Finding the samples that would ruin a fit: padding, and bursts.
#pragma once

#include "tensor/samples/kept.h"

#include <polyad/ica.h>

// The scope owns what these two find.
polyad_status pd_find_padding(pd_scope *scope, const polyad_source *source, pd_span_list *found);

// By a model that was fitted to the source.
polyad_status pd_find_bursts(pd_scope *scope, const polyad_source *source, const polyad_ica *model,
                             pd_span_list *found);

// Puts what was left out into the report, with a note on each kind.
polyad_status pd_report_left_out(pd_span_list padding, pd_span_list bursts,
                                 polyad_ica_report *report);

// Whether most components have tails heavy enough.
bool pd_may_hold_bursts(int64_t components, const double *kurtoses);
