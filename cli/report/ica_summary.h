// What a fit found, as JSON and as a short table.
#pragma once

#include "cli/recording/derived.h"

// `highpass` is 0 for none.
polyad_status ica_summary_make(const recording *data, double highpass, const polyad_ica *model,
                               const polyad_ica_trust *trust, json_t **summary);
void ica_summary_print(const recording *data, const polyad_ica *model, const json_t *summary);

// The input's size and rank, the method and how it ended.
const char *ica_headline(const recording *data, const polyad_ica *model);
const char *cumulant_name(const polyad_ica_report *report);
