// What a table's words say: names and units, and a rate.
#pragma once

#include "cli/formats/table/cells.h"
#include "cli/recording/recording.h"

// A heading may end with its unit, as in "Fp1 [uV]" or "Fp1 (uV)".
void take_heading(cell text, channel *about);

// Whether the headings tell channels apart, and do not merely count columns as V1, V2, ... do.
bool name_channels_apart(const channel *columns, int64_t count);

// The rate that a line such as "Sample Rate = 250 Hz" states above this line, or 0.
double stated_rate(const char *text, int64_t first_line);
