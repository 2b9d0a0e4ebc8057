// The trust in each pair of components, for a summary.
#pragma once

#include "cli/run/text.h"

#include <polyad/ica.h>

// For one component, a list over all components; a missing figure is null.
json_t *interference_of(const polyad_ica_trust *trust, int64_t component);
json_t *verdicts_of(const polyad_ica_trust *trust, int64_t component);

// From a component's entry in a summary: its worst figure, and the components that it has none for.
const char *worst_interference(const json_t *component);
const char *unassessed_partners(const json_t *component);
double stability_of(const json_t *component);
