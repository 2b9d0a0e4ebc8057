// Numeric text tables, as people and spreadsheets save them.
#pragma once

#include "cli/formats/table/dialect.h"

// What a writer needs to carry over the text around the numbers.
typedef struct {
    const char *text;
    dialect spelling;
    int64_t header_line; // 0 if there is none
    int64_t first_line;  // of numbers
    bool has_samples_in_rows;
    const channel *row_labels; // or NULL
} table_file;

format_reader table_read;
format_writer table_write;
polyad_status table_write_array(const polyad_tensor *x, const char *path);
