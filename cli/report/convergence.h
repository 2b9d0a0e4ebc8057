// How a solver ended, for any summary.
#pragma once

#include "cli/run/text.h"

#include <polyad/decomp.h>

json_t *json_convergence(const polyad_convergence *convergence);
const char *convergence_text(const polyad_convergence *convergence);
void warn_unless_converged(const polyad_convergence *convergence, json_t *warnings);
