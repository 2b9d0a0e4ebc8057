// The fibres of a dense tensor along its last mode, in groups whose other indices are one multiset.
// The fibres of a group stand for the same packed entries, so those are located once.
#pragma once

#include "tensor/symmetric/packing.h"

typedef struct {
    const pd_packing *packing;
    const polyad_tensor *dense;
    int64_t groups_left;
    int64_t multiset[POLYAD_MAX_ORDER], index[POLYAD_MAX_ORDER];
    int64_t *positions; // of the group's entries in the packed tensor
} pd_fibre_walk;

// Takes one of so many pieces of the groups. `positions` has room for a fibre.
static inline pd_fibre_walk pd_fibre_walk_of(const pd_packing *packing, const polyad_tensor *dense,
                                             int64_t pieces, int64_t piece, int64_t *positions) {
    const int64_t groups = pd_packing_size(packing, dense->order - 1);
    const int64_t first = pd_piece_start(groups, pieces, piece);
    pd_fibre_walk walk = {.packing = packing,
                          .dense = dense,
                          .groups_left = pd_piece_start(groups, pieces, piece + 1) - first,
                          .positions = positions};
    if (walk.groups_left > 0)
        pd_packing_multiset(packing, dense->order - 1, first, walk.multiset);
    return walk;
}

// Moves to the next group's first fibre, whose indices are sorted; false after the last group.
static inline bool pd_next_group(pd_fibre_walk *walk) {
    const int order = walk->dense->order;
    if (walk->groups_left-- == 0)
        return false;
    for (int n = 0; n < order - 1; n++)
        walk->index[n] = walk->multiset[n];
    pd_packing_insertions(walk->packing, order, walk->multiset, 0, walk->positions);
    pd_multiset_next(order - 1, walk->packing->dimension, walk->multiset);
    return true;
}

// Moves to the group's next fibre; false after the last.
static inline bool pd_next_fibre(pd_fibre_walk *walk) {
    return pd_next_ordering(walk->dense->order - 1, walk->index);
}

static inline void *pd_fibre(const pd_fibre_walk *walk) {
    int64_t offset = 0;
    for (int n = 0; n < walk->dense->order - 1; n++)
        offset += walk->index[n] * walk->dense->stride[n];
    return pd_advance(walk->dense->type, walk->dense->data, offset);
}

// The order of a symmetric tensor's modes does not matter, so its fastest may be the last. `stack`
// has a first mode that counts tensors.
static inline polyad_tensor pd_fastest_last(const polyad_tensor *stack) {
    polyad_tensor sorted = *stack;
    for (int n = 1; n < sorted.order; n++) {
        for (int m = n; m > 1 && pd_abs(sorted.stride[m - 1]) < pd_abs(sorted.stride[m]); m--) {
            const int64_t slower = sorted.stride[m];
            sorted.stride[m] = sorted.stride[m - 1];
            sorted.stride[m - 1] = slower;
        }
    }
    return sorted;
}
