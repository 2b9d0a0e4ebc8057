// Cutting a tensor along one mode, so that work on it needs little memory.
#pragma once

#include "tensor/dense/tensor.h"

typedef struct {
    int mode;
    int64_t extent, thickness;
} pd_slabs;

enum {
    PD_SLAB_ENTRIES = 1 << 18
}; // a few megabytes

// Along one of the modes whose bits are set, into slabs of about so many entries. With no such mode
// there is one slab.
pd_slabs pd_slabs_among(const polyad_tensor *x, unsigned modes, int64_t entries);

// The slab that begins at an index, and the same rows of a matrix for that mode.
static inline polyad_tensor pd_slab_of(const polyad_tensor *x, pd_slabs slabs, int64_t first) {
    return pd_range(x, slabs.mode, first, pd_min(slabs.thickness, slabs.extent - first));
}

static inline polyad_tensor pd_slab_rows(const polyad_tensor *matrix, int mode, pd_slabs slabs,
                                         int64_t first) {
    return mode == slabs.mode
               ? pd_range(matrix, 0, first, pd_min(slabs.thickness, slabs.extent - first))
               : pd_view(matrix);
}
