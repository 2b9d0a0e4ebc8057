// How a solver ended and what the library noted, for any summary.
#pragma once

#include "cli/run/text.h"

#include <polyad/decomp.h>

json_t *json_convergence(const polyad_convergence *convergence);
const char *convergence_text(const polyad_convergence *convergence);

// Appends them to the summary's `notes`, and their sentences to its `warnings`.
void add_library_notes(json_t *summary, const polyad_notes *found);
