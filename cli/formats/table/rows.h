// The numbers of a table as they come in, and the fast way to read rows of nothing else.
#pragma once

#include "cli/formats/table/dialect.h"
#include "cli/formats/table/number.h"

// The finest that the numbers of one row or column were written.
typedef struct {
    int digits, last_place;
} precision;

typedef struct {
    const dialect *spelling;
    const char *text_end;
    int64_t count, columns;
    polyad_tensor *values; // with room for more rows
    precision *of_columns;
    // Rows can be channels only if they are few, so no more than this many are described.
    int64_t described;
    precision *of_rows;
    bool was_shared; // among threads
} number_rows;

// Gives the place of the next row's values.
polyad_status number_rows_reserve(number_rows *rows, int64_t more, double **values);

static inline void refine(precision *finest, int digits, int last_place) {
    if (digits > finest->digits)
        finest->digits = digits;
    if (last_place < finest->last_place)
        finest->last_place = last_place;
}

static inline void number_rows_put(const number_rows *rows, const number *parsed, int64_t column,
                                   double *values) {
    refine(&rows->of_columns[column], parsed->digits, parsed->last_place);
    if (rows->count < rows->described)
        refine(&rows->of_rows[rows->count], parsed->digits, parsed->last_place);
    values[column] = parsed->value;
}

// Most rows are bare numbers, and need not be split into cells first. This reads on until a row
// that is anything else.
polyad_status read_bare_rows(number_rows *rows, row_reader *position);

// The root mean square step to which these numbers were rounded; 0 for integers, which may be
// exact.
double rounding_step(precision finest, const double *values, int64_t count, int64_t stride);
