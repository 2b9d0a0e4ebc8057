// A tensor in which NaN marks a missing entry. It is read a slab at a time, so no copy is needed.
#pragma once

#include "decomp/input.h"
#include "decomp/slabs.h"

// Of x's type. Where every entry counts fully, `weights` has no data.
typedef struct {
    polyad_tensor values;  // with 0 for a missing entry
    polyad_tensor weights; // 0 for a missing entry, and 1 for the others
} pd_observed_part;

typedef struct {
    pd_dense_input input; // its norm is that of the observed entries
    bool has_gaps;
    double share;          // of the entries that are observed
    pd_observed_part held; // all of a small tensor with gaps
} pd_observed;

// Refuses an empty tensor, infinity, and a tensor with no observed entry.
polyad_status pd_observed_of(pd_scope *scope, const polyad_tensor *x, pd_observed *data);

// For a tensor that is finite and of a safe scale.
static inline pd_observed pd_all_observed(const polyad_tensor *x, double norm) {
    return (pd_observed){.input = {.tensor = pd_view(x), .unit = 1, .norm = norm}, .share = 1};
}

enum {
    PD_MOST_SLAB_PIECES = 16
};

// Slabs of different pieces may be visited at once, so each piece keeps its own sums.
typedef struct {
    pd_observed_part part;
    pd_slabs cut;
    int64_t first, piece;
} pd_observed_slab;

typedef polyad_status pd_slab_task(void *context, const pd_observed_slab *slab);

// Cuts along one of the modes whose bits are set.
polyad_status pd_each_observed_slab(const pd_observed *data, unsigned modes, pd_slab_task *task,
                                    void *context);
