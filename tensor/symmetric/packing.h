// Where the distinct entries of a symmetric tensor lie. A "multiset" is a sorted list of indices.
//
// In lexicographic order the entries whose first index is i form a tensor of one order less on
// the indices from i on, and that is laid out as the tail of a whole tensor of that order. Most
// routines work on these long contiguous runs.
#pragma once

#include "tensor/dense/check.h"

#include <polyad/tensor/symmetric.h>

// Serves every order up to the one that it was made for.
typedef struct {
    int64_t dimension;
    int64_t *counts; // [order][d]: the multisets of that order on d indices
} pd_packing;

// Check the scope before use.
pd_packing pd_packing_new(pd_scope *scope, int order, int64_t dimension);

static inline int64_t pd_packing_count(const pd_packing *packing, int order, int64_t indices) {
    return packing->counts[order * (packing->dimension + 1) + indices];
}

static inline int64_t pd_packing_size(const pd_packing *packing, int order) {
    return pd_packing_count(packing, order, packing->dimension);
}

// The number of multisets with no index below `first`, and the position of the first of them.
static inline int64_t pd_packing_tail(const pd_packing *packing, int order, int64_t first) {
    return pd_packing_count(packing, order, packing->dimension - first);
}

static inline int64_t pd_packing_start(const pd_packing *packing, int order, int64_t first) {
    return pd_packing_size(packing, order) - pd_packing_tail(packing, order, first);
}

static inline int64_t pd_packing_position(const pd_packing *packing, int order,
                                          const int64_t *multiset) {
    int64_t position = pd_packing_size(packing, order) - 1;
    for (int m = 0; m < order; m++)
        position -= pd_packing_tail(packing, order - m, multiset[m] + 1);
    return position;
}

// The multiset at a position.
void pd_packing_multiset(const pd_packing *packing, int order, int64_t position, int64_t *multiset);

// positions[i], for each i from `first` on, of `multiset` (of order - 1 indices) joined with i.
void pd_packing_insertions(const pd_packing *packing, int order, const int64_t *multiset,
                           int64_t first, int64_t *positions);

// The positions of the entries of the slice of order `slice_order` at the multiset `fixed`, in a
// tensor of order `order`.
void pd_packing_slice(const pd_packing *packing, int order, int slice_order, const int64_t *fixed,
                      int64_t *positions);

// How many entries of the full tensor each distinct one stands for.
void pd_multiplicities(int order, int64_t dimension, double *multiplicities);

// Their square roots, which make packed scalar products equal full ones. The scope owns them.
double *pd_root_multiplicities(pd_scope *scope, int order, int64_t dimension);

// Steps to the next multiset; false after the last.
static inline bool pd_multiset_next(int order, int64_t dimension, int64_t *multiset) {
    int m = order - 1;
    while (m >= 0 && multiset[m] == dimension - 1)
        m--;
    if (m < 0)
        return false;
    const int64_t raised = multiset[m] + 1;
    while (m < order)
        multiset[m++] = raised;
    return true;
}

// Steps to the next distinct ordering of indices that started sorted; false after the last.
static inline bool pd_next_ordering(int order, int64_t *index) {
    const int last = order - 1;
    int pivot = last - 1;
    while (pivot >= 0 && index[pivot] >= index[pivot + 1])
        pivot--;
    if (pivot < 0)
        return false;
    for (int low = pivot + 1, high = last; low < high; low++, high--) {
        const int64_t lower = index[low];
        index[low] = index[high];
        index[high] = lower;
    }
    int larger = pivot + 1;
    while (index[larger] <= index[pivot])
        larger++;
    const int64_t raised = index[larger];
    index[larger] = index[pivot];
    index[pivot] = raised;
    return true;
}

void pd_multiset_sort(int order, int64_t *indices);
double pd_multiset_multiplicity(int order, const int64_t *multiset);

// The position of the entry (i, j) of a packed matrix, which needs no table.
static inline int64_t pd_pair_position(int64_t dimension, int64_t i, int64_t j) {
    const int64_t low = pd_min(i, j);
    return low * (2 * dimension - low - 1) / 2 + pd_max(i, j);
}
