// Finding the samples that would ruin a fit: padding, bursts and glitches.
#pragma once

#include "tensor/samples/kept.h"

#include <polyad/ica.h>

typedef struct {
    pd_span_list spans;
    int64_t others;  // the samples outside them
    int64_t dropout; // a sample of a run that is at neither end, or -1
} pd_padding;

// The scope owns what these find.
polyad_status pd_find_padding(pd_scope *scope, const polyad_source *source, pd_padding *found);

// Whether the dropout is only a moment when all of a model's sources are off.
polyad_status pd_is_silence(const polyad_source *source, const pd_padding *padding,
                            const polyad_ica *model, bool *is_silence);

// By a model that was fitted to the source.
polyad_status pd_find_bursts(pd_scope *scope, const polyad_source *source, const polyad_ica *model,
                             pd_span_list *found);

// Puts what was left out into the report, with a note on each kind.
polyad_status pd_report_left_out(pd_span_list padding, pd_span_list bursts,
                                 polyad_ica_report *report);

// Whether most components have tails heavy enough.
bool pd_may_hold_bursts(int64_t components, const double *kurtoses);

// A few single samples that lie far outside all others.
polyad_status pd_find_glitches(pd_scope *scope, const polyad_source *source,
                               const polyad_ica *model, pd_span_list *found);

// Whether those belong to no source, by the models that were fitted with and without them.
polyad_status pd_confirm_glitches(const polyad_source *source, const polyad_ica *with,
                                  const polyad_ica *without, bool *are_glitches);
