// What stands above a table's numbers: titles, comments, a header and units.
#pragma once

#include "cli/formats/dialect.h"

enum {
    HEADER_YES = 1,
    HEADER_NO
};

// Moves `row` to the first row of data. If there is a header, `header` is set up so that its
// next row is that one; otherwise its `next` stays NULL.
polyad_status skip_preamble(const dialect *spelling, int header_choice, row_reader *row,
                            row_reader *header);

// R leaves out the heading of its row names. This is how many columns a header lacks at the start.
int64_t header_offset(const dialect *spelling, const row_reader *header);
