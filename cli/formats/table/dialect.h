// How a table is spelled, and which of its columns hold numbers.
#pragma once

#include "cli/formats/formats.h"
#include "cli/formats/table/cells.h"

typedef struct {
    char separator, decimal;
    int64_t columns; // up to the last that holds numbers; text after it is a remark
    bool *is_text;   // for each of them: it holds labels, timestamps or nothing
    bool *is_empty;  // so far; a number in it would be a channel with gaps
    bool *is_sparse; // mostly empty
} dialect;

// Finds the dialect in which most of the first rows are numbers. A `decimal_mark` of 0 allows both.
polyad_status dialect_detect(const char *text, int decimal_mark, dialect *found);

// A gap is a word that stands for a missing number, such as NaN.
typedef enum {
    CELL_NUMBER,
    CELL_GAP,
    CELL_EMPTY,
    CELL_TEXT
} cell_kind;

cell_kind kind_of(cell text, char decimal);

// Whether a row has text alone, as loggers write an event between the samples.
bool has_no_entries(const dialect *spelling, const row_reader *row);
