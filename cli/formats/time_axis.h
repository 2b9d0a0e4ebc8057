// Tells the columns that hold time from those that are channels.
#pragma once

#include "cli/formats/recording.h"

// Whether this column of the recording's samples is time, by its name, its values or the user's
// choice. It notes its reason and the sample interval. `line` is "Column" or "Row", as in the file.
bool is_time_column(const table_axis *columns, int64_t column, bool is_leading, const char *line,
                    int choice, recording *data);
