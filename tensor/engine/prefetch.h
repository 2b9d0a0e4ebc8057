// Memory that tiles fetch while they compute. Runs are fetched one after another, as they lie,
// which is about twice as fast as fetching many side by side.
#pragma once

#include "tensor/base/memory.h"
#include "tensor/engine/nest.h"

typedef struct {
    const char *run;
    int64_t runs, run_bytes, run_stride;
    int64_t done; // of the present run
    int64_t step; // bytes for each of a tile's prefetches
} pd_prefetch;

// The prefetches that the tiles of a product make.
static inline int64_t pd_prefetch_count(const pd_kernels *kernels, int64_t rows, int64_t columns,
                                        int64_t depth) {
    return pd_divide_up(rows, kernels->tile_rows) * pd_divide_up(columns, kernels->lanes) * depth;
}

// Spreads a strided block over that many prefetches. Separate runs go a little faster than evenly,
// since a tile that ends one wastes its remaining prefetches.
static inline pd_prefetch pd_prefetch_of(const void *start, int64_t runs, int64_t run_bytes,
                                         int64_t run_stride, int64_t prefetches) {
    const int64_t bytes = runs * run_bytes;
    const bool is_dense = run_stride == run_bytes;
    return (pd_prefetch){
        .run = start,
        .runs = is_dense ? 1 : runs,
        .run_bytes = is_dense ? bytes : run_bytes,
        .run_stride = run_stride,
        .done = 0,
        .step = pd_min(PD_CACHE_LINE,
                       pd_divide_up(is_dense ? bytes : bytes + bytes / 3, pd_max(prefetches, 1)))};
}

// Lets a tile of this many vectors fetch the next part.
static inline void pd_prefetch_assign(pd_prefetch *next, int64_t vectors, pd_tile *tile) {
    tile->prefetch = next->runs > 0 ? next->run + next->done : tile->b;
    tile->prefetch_step = next->runs > 0 ? next->step : 0;
    next->done += tile->depth * vectors * next->step;
    if (next->runs > 0 && next->done >= next->run_bytes) {
        next->done = 0;
        next->run += next->run_stride;
        next->runs--;
    }
}
