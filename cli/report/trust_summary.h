// The trust in each pair of components, for a summary.
#pragma once

#include <polyad/ica.h>

#include <jansson.h>

// For one component, a list over all components; a missing figure is null.
json_t *interference_of(const polyad_ica_trust *trust, int64_t component);
json_t *verdicts_of(const polyad_ica_trust *trust, int64_t component);

// Adds a sentence for each group of components that cannot be told apart.
void warn_of_inseparable(const polyad_ica_trust *trust, int order, json_t *warnings);

// Ends a component's row of the printed table.
void print_interference(const json_t *interference, size_t component);
