// The library's labels of a model's components, for the summary and for cleaning.
#pragma once

#include "cli/recording/derived.h"

// `used` has the model's channels, and `whole` all of the file's, among which may be leads.
polyad_status labels_find(const recording *used, const recording *whole, const polyad_ica *model,
                          polyad_component_label **labels);

// Gives a summary's component its `label` and `evidence`.
void add_label(const polyad_component_label *found, json_t *component);

// Both are empty without a label.
const char *label_of(const json_t *component);
const char *reason_of(const json_t *component);
