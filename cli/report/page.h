// A self-contained HTML page with plots in inline SVG. Every string is written as text.
#pragma once

#include "cli/run/text.h"

#include <stdio.h>

void page_open(FILE *page, const char *title);
void page_text(FILE *page, const char *text);
void page_element(FILE *page, const char *tag, const char *text);
// The library's notes in the summary, and the command's own.
void page_remarks(FILE *page, const json_t *summary);
void page_close(FILE *page);

// Values are spread evenly from `left` to `right`.
typedef struct {
    FILE *page;
    int width, height; // in pixels
    double left, right, low, high;
    const char *unit;         // of the horizontal axis, or NULL
    const char *const *names; // of the places along it, or NULL
    const double *places;     // of a line's values, or NULL
    bool is_counted;          // it has the places 1, 2, 3 and so on
    bool is_logarithmic;      // the values are powers of ten
} plot;

// Sets `low` and `high`.
void plot_fit(plot *figure, const double *values, int64_t count, bool includes_zero);

void plot_open(const plot *figure, const char *caption);
// However many the values, the page grows by no more than their lowest and highest at each pixel.
// NaN breaks a line.
void plot_line(const plot *figure, const double *values, int64_t count, int colour);
void plot_bars(const plot *figure, const double *values, int64_t count);
void plot_band(const plot *figure, const double *lows, const double *highs, int64_t count);
// A point with NaN is left out. `label` may be NULL.
void plot_dot(const plot *figure, double x, double y, int colour, const char *label);
// However many the points, the page grows by no more than a dot for each place that shows.
void plot_cloud(const plot *figure, const double *xs, const double *ys, int64_t count);
void plot_key(const plot *figure, const char *name, int colour);
void plot_close(const plot *figure);

// A kept row-major copy.
double *real_parts(const polyad_tensor *x);
