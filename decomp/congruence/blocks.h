// Work on a row-major stack of matrices, a few at a time so that they stay in cache.
#pragma once

#include "tensor/dense/tensor.h"

typedef struct {
    polyad_tensor matrices;
    int64_t first; // of them in the stack
    int piece;     // whose blocks run in order, on one thread
    void *spare;   // as large as the matrices
} pd_block;

typedef polyad_status pd_block_work(const void *context, const pd_block *block);

// The number of pieces that a product with each matrix deserves.
int pd_block_pieces(const polyad_tensor *stack);

// `spare` is as large as the stack, but little of it is touched.
polyad_status pd_run_blocks(const polyad_tensor *stack, int pieces, void *spare,
                            pd_block_work *work, const void *context);

// out_k = v stack_k v', by way of `spare`. `out` may lie where the stack does.
polyad_status pd_congruence(const polyad_tensor *stack, const polyad_tensor *v, void *spare,
                            const polyad_tensor *out);

// Row-major views.
static inline polyad_tensor pd_stack_at(polyad_type type, void *data, int64_t count, int64_t rows,
                                        int64_t columns) {
    return (polyad_tensor){.data = data,
                           .type = type,
                           .order = 3,
                           .extent = {count, rows, columns},
                           .stride = {rows * columns, columns, 1}};
}

static inline polyad_tensor pd_all_rows(const polyad_tensor *stack) {
    return (polyad_tensor){.data = stack->data,
                           .type = stack->type,
                           .order = 2,
                           .extent = {stack->extent[0] * stack->extent[1], stack->extent[2]},
                           .stride = {stack->extent[2], 1}};
}
