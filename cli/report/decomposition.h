// What a decomposition found: its arrays and its summary, in print and as a page.
#pragma once

#include "cli/recording/recording.h"
#include "cli/run/files.h"

#include <polyad/decomp.h>

typedef struct {
    const char *name;
    const char *title; // NULL for an array that is not shown
    const polyad_tensor *values;
    bool is_in_rows; // its vectors; otherwise they are its columns
} named_array;

typedef struct {
    const char *title, *fit; // a line each
    json_t *summary;
    bool has_gaps; // the input has missing entries, which the error does not count
    int count;
    named_array arrays[2 * POLYAD_MAX_ORDER + 1];
} decomposition;

// Takes over what `values` owns. A vector's real parts join the summary too.
void add_array(decomposition *result, const char *name, const char *title, polyad_tensor *values);
// The error may be NaN, and the convergence NULL.
void add_fit(decomposition *result, double relative_error, const polyad_convergence *convergence,
             const polyad_notes *found);

void decomposition_print(const decomposition *result);
stream_writer decomposition_page_write;
