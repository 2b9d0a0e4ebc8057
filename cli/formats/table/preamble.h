// What stands above a table's numbers: titles, comments, a header and units.
#pragma once

#include "cli/formats/table/dialect.h"

// Moves `row` to the first row of data. `header` and `units` are set up so that their next
// rows are those; for one that is not there, `next` stays NULL.
polyad_status skip_preamble(const dialect *spelling, int header_choice, row_reader *row,
                            row_reader *header, row_reader *units);

// R leaves out the heading of its row names. This is how many columns a header lacks at the start.
int64_t header_offset(const dialect *spelling, const row_reader *header);
