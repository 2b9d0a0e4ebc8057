// A tensor in which NaN marks a missing entry, and whose entries may have weights. It is read a
// slab at a time, so no copy is needed.
#pragma once

#include "decomp/input.h"
#include "decomp/slabs.h"

// Of x's type. Where every entry counts fully, `weights` has no data.
typedef struct {
    polyad_tensor values;  // the entries times their weights
    polyad_tensor weights; // from 0, for a missing entry, to 1
} pd_observed_part;

typedef struct {
    pd_dense_input input;  // its norm is that of the observed entries
    bool has_gaps;         // or weights
    polyad_tensor weights; // the caller's, if they have data
    double weight_unit;    // the largest of those, or 1
    bool is_graded;        // some weight is neither 0 nor 1
    double share;          // the mean weight
    double count;          // of the observed entries; with graded weights, as many as count alike
    pd_observed_part held; // all of a small tensor with gaps
} pd_observed;

// Refuses an empty tensor, infinity, and a tensor with no observed entry.
polyad_status pd_observed_of(pd_scope *scope, const polyad_tensor *x, pd_observed *data);

// Likewise; `weights` may be NULL.
polyad_status pd_weighted_of(pd_scope *scope, const polyad_tensor *x, const polyad_tensor *weights,
                             pd_observed *data);

// For a tensor that is finite and of a safe scale.
static inline pd_observed pd_all_observed(const polyad_tensor *x, double norm) {
    return (pd_observed){.input = {.tensor = pd_view(x), .unit = 1, .norm = norm},
                         .weight_unit = 1,
                         .share = 1,
                         .count = (double)polyad_tensor_size(x)};
}

enum {
    PD_MOST_SLAB_PIECES = 16
};

// Slabs of different pieces may be visited at once, so each piece keeps its own sums.
typedef struct {
    polyad_tensor entries; // as they are, with NaN
    pd_observed_part part;
    pd_slabs cut;
    int64_t first, piece;
} pd_observed_slab;

typedef polyad_status pd_slab_task(void *context, const pd_observed_slab *slab);

// Cuts along one of the modes whose bits are set.
polyad_status pd_each_observed_slab(const pd_observed *data, unsigned modes, pd_slab_task *task,
                                    void *context);
