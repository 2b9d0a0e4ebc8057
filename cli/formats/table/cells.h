// Splits text into rows of cells.
#pragma once

#include "cli/run/kept.h"

// Without its quotes and the blanks around it.
typedef struct {
    const char *start, *end;
} cell;

typedef struct {
    const char *next; // in text that ends with a NUL
    int64_t next_line;
    char separator; // a space stands for any run of blanks

    // The present row. Empty cells at its end do not count.
    const char *start;
    int64_t line;
    bool is_comment;
    cell *cells;
    int64_t count, capacity;
    int64_t written;      // with those empty cells
    int64_t empty_before; // rows that were passed over
} row_reader;

// Moves to the next row that is not blank; its count is 0 at the end of the text.
polyad_status row_reader_next(row_reader *reader);
void row_reader_free(row_reader *reader);

// The cell as one line of text, which is kept.
char *cell_text(cell text);

// Whether a spreadsheet would run a cell that starts like this, unless an apostrophe is put first.
bool starts_formula(const char *text);
