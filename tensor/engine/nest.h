// A nest of loops over up to three operands: what every operation is reduced to.
#pragma once

#include "tensor/base/integers.h"
#include "tensor/kernels/kernels.h"

enum {
    PD_MAX_LOOPS = 2 * POLYAD_MAX_ORDER
};

typedef struct {
    int64_t extent;
    int64_t stride[PD_OPERANDS];
} pd_loop;

// The innermost loop comes first. Only `count` needs initializing.
typedef struct {
    int count;
    pd_loop loop[PD_MAX_LOOPS];
} pd_nest;

// Adds an outer loop, unless it runs only once.
static inline void pd_nest_add(pd_nest *nest, pd_loop loop) {
    if (loop.extent != 1)
        nest->loop[nest->count++] = loop;
}

// Adds the loops of `other` from `first` on.
static inline void pd_nest_append(pd_nest *nest, const pd_nest *other, int first) {
    for (int i = first; i < other->count; i++)
        pd_nest_add(nest, other->loop[i]);
}

// Loop `index`; past the end, one that runs once.
static inline pd_loop pd_nest_loop(const pd_nest *nest, int index) {
    return index < nest->count ? nest->loop[index] : (pd_loop){.extent = 1};
}

static inline int64_t pd_nest_size(const pd_nest *nest) {
    int64_t size = 1;
    for (int i = 0; i < nest->count; i++)
        size *= nest->loop[i].extent;
    return size;
}

// The loops of same-shaped tensors; b may be NULL.
void pd_nest_of(const polyad_tensor *a, const polyad_tensor *b, const polyad_tensor *c,
                pd_nest *nest);

// Orders the loops by one operand's strides, then fuses those that continue each other.
void pd_nest_simplify(pd_nest *nest, int operand);

// The loop from `first` on with the operand's smallest nonzero stride, or -1.
int pd_nest_fastest(const pd_nest *nest, int operand, int first);

// Moves loop `from` inward to position `to`.
void pd_nest_move(pd_nest *nest, int from, int to);

// One operand's offsets at `count` consecutive positions.
void pd_nest_offsets(const pd_nest *nest, int operand, int64_t first, int64_t count,
                     int64_t *offsets);

// A position in a nest.
typedef struct {
    const pd_loop *loop;
    int count;
    int64_t offset[PD_OPERANDS];
    int64_t index[PD_MAX_LOOPS];
} pd_cursor;

static inline void pd_cursor_start(pd_cursor *cursor, const pd_nest *nest, int64_t position) {
    cursor->loop = nest->loop;
    cursor->count = nest->count;
    cursor->index[0] = cursor->index[1] = 0;
    cursor->offset[PD_A] = cursor->offset[PD_B] = cursor->offset[PD_C] = 0;
    for (int i = 0; i < nest->count; i++) {
        cursor->index[i] = 0;
        if (position == 0)
            continue;
        cursor->index[i] = position % nest->loop[i].extent;
        position /= nest->loop[i].extent;
        for (int operand = 0; operand < PD_OPERANDS; operand++)
            cursor->offset[operand] += cursor->index[i] * nest->loop[i].stride[operand];
    }
}

// Returns false on wrapping round to the start.
static inline bool pd_cursor_next(pd_cursor *cursor) {
    for (int i = 0; i < cursor->count; i++) {
        const pd_loop *loop = &cursor->loop[i];
        const bool wraps = ++cursor->index[i] == loop->extent;
        const int64_t steps = wraps ? 1 - loop->extent : 1;
        for (int operand = 0; operand < PD_OPERANDS; operand++)
            cursor->offset[operand] += steps * loop->stride[operand];
        if (!wraps)
            return true;
        cursor->index[i] = 0;
    }
    return false;
}

// The loop over blocks of `size` iterations of `loop`.
static inline pd_loop pd_loop_of_blocks(pd_loop loop, int64_t size) {
    return (pd_loop){
        .extent = pd_divide_up(loop.extent, size),
        .stride = {loop.stride[PD_A] * size, loop.stride[PD_B] * size, loop.stride[PD_C] * size}};
}
