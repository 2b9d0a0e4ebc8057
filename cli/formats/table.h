// Numeric text tables, as people and spreadsheets save them.
#pragma once

#include "cli/failure.h"

#include <jansson.h>

// 0 lets the reader decide; 1 and 2 are point and comma, and yes and no.
typedef struct {
    int decimal_mark, header;
} table_options;

// What is known of each row, or of each column. Either array may be NULL.
typedef struct {
    int64_t count;
    char **names;
    double *steps; // to which the numbers were rounded; 0 for integers, which may be exact
} table_axis;

typedef struct {
    polyad_tensor values;
    table_axis rows, columns;
    json_t *assumptions; // the caller's list, to add to
} table;

// Free the table even if this fails.
polyad_status table_read(const char *path, const table_options *options, table *result);
void table_free(table *result);
