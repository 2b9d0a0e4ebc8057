// What a decomposition found: its arrays and its summary, in print and as a page.
#pragma once

#include "cli/recording/axis.h"
#include "cli/run/files.h"

#include <polyad/decomp.h>

typedef struct {
    const char *name;
    const char *title; // NULL for an array that is not shown
    const polyad_tensor *values;
    bool is_in_rows;        // its vectors; otherwise they are its columns
    const array_axis *axis; // along which they run, or NULL
} named_array;

// What a method draws besides its arrays.
typedef struct {
    void (*draw)(const void *context, FILE *page);
    const void *context;
} page_part;

typedef struct {
    const char *title, *fit; // a line each
    json_t *summary;
    bool has_gaps; // the input has missing entries, which the error does not count
    array_axis axes[POLYAD_MAX_ORDER]; // of the input
    const char *lines;                 // that are printed after the title, or NULL
    page_part opening, closing;
    int count;
    named_array arrays[3 * POLYAD_MAX_ORDER + 1];
} decomposition;

// Takes over what `values` owns. A vector's real parts join the summary too.
void add_array(decomposition *result, const char *name, const char *title, polyad_tensor *values);
// The factor of a mode of the input, which is drawn against that mode's axis.
void add_loadings(decomposition *result, int mode, polyad_tensor *factor);
void add_line(decomposition *result, const char *line);
// The error may be NaN, and the convergence NULL.
void add_fit(decomposition *result, double relative_error, const polyad_convergence *convergence,
             const polyad_notes *found);

// The first few real parts.
const char *values_text(const polyad_tensor *x);

void decomposition_print(const decomposition *result);
stream_writer decomposition_page_write;
