// What the observed entries leave undetermined in any model that has a row for each slice.
#pragma once

#include "decomp/observed.h"

#include <polyad/decomp/iteration.h>

// The sums of the weights over all modes but the `kept` ones: a vector of x's type that the scope
// owns, in row-major order.
polyad_status pd_count_observed(pd_scope *scope, const pd_observed *data, polyad_mode_set kept,
                                polyad_tensor *counts);

typedef struct {
    int mode;
    const polyad_tensor *counts; // for each slice
    int64_t needed;              // entries in a slice
    const char *unknowns;        // what there are so many of, such as "terms"
    const polyad_tensor *rows;   // a part of the model, with the slices along its `row_mode`
    int row_mode;
} pd_slice_census;

// Names the slices with no entry, whose rows become NaN, and those with too few.
polyad_status pd_note_slices(const pd_slice_census *census, polyad_numbering numbering,
                             polyad_notes *notes);

// Notes if the entries do not tie two of the `modes` together. `occupied` has each mode's number of
// slices with entries.
polyad_status pd_note_groups(const pd_observed *data, polyad_mode_set modes,
                             const int64_t *occupied, polyad_numbering numbering,
                             polyad_notes *notes);
