// What a fit found, as JSON and as a short table.
#pragma once

#include "cli/formats/recording.h"

#include <polyad/ica.h>

polyad_status ica_summary_make(const recording *data, const polyad_ica *model,
                               const polyad_ica_trust *trust, json_t **summary);
void ica_summary_print(const char *input, const json_t *summary);
