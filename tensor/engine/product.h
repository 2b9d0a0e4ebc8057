// The one engine under matrix products, n-mode products, contractions and sums over modes:
// c[batch, row, column] (+)= sum over depth of a[batch, row, depth] b[batch, depth, column],
// where each of the four indices stands for any number of strided loops.
#pragma once

#include "tensor/base/status.h"
#include "tensor/engine/nest.h"

enum {
    PD_CACHED_BYTES = 256 << 10
}; // an operand this small stays in the second-level cache

enum {
    PD_ROWS,
    PD_COLUMNS,
    PD_DEPTH,
    PD_BATCH,
    PD_GROUPS
};

// One of `count` equal parts.
typedef struct {
    int64_t index, count;
} pd_fraction;

typedef struct {
    polyad_type type;
    const void *a, *b;
    void *c;
    bool conjugate_a, conjugate_b, accumulate;
    // A Gram matrix needs only one triangle: 1 for column <= row, -1 for the other, 0 for all.
    // Entries outside it may or may not be written.
    int triangle;
    pd_fraction share[2]; // of the rows and columns; only packing can take less than all
    pd_nest group[PD_GROUPS];
} pd_product;

// Starts a product with no loops.
static inline void pd_product_start(pd_product *product, polyad_type type, const void *a,
                                    const void *b, void *c) {
    product->type = type;
    product->a = a;
    product->b = b;
    product->c = c;
    product->conjugate_a = product->conjugate_b = product->accumulate = false;
    product->triangle = 0;
    product->share[PD_ROWS] = product->share[PD_COLUMNS] = (pd_fraction){.count = 1};
    for (int group = 0; group < PD_GROUPS; group++)
        product->group[group].count = 0;
}

// Adds a loop to the group that its strides call for.
static inline void pd_product_add(pd_product *product, pd_loop loop, bool is_summed) {
    const int kept = loop.stride[PD_B] == 0   ? PD_ROWS
                     : loop.stride[PD_A] == 0 ? PD_COLUMNS
                                              : PD_BATCH;
    pd_nest_add(&product->group[is_summed ? PD_DEPTH : kept], loop);
}

// Reorders the product's loops, then runs it. Fails only for lack of memory.
polyad_status pd_product_run(pd_product *product);

// A matrix product on memory as it lies, for blocks that fit in cache.
typedef struct {
    int64_t rows, columns, depth;
    const void *a;
    int64_t a_row, a_step;
    const void *b; // contiguous along columns, as c is
    int64_t b_step;
    void *c;
    int64_t c_row;
    bool accumulate, conjugate_a, conjugate_b;
} pd_block_product;

void pd_block_product_run(polyad_type type, const pd_block_product *product);

// The routes between which pd_product_run chooses. Each runs on one thread.
typedef polyad_status pd_product_route(const pd_product *product);

// Sums of products with little reuse, such as matrix times vector; a is the larger operand.
pd_product_route pd_product_by_sums;
// Products that read their larger operand where it lies; c is contiguous along columns,
// or pd_product_divide gives it a copy that is.
pd_product_route pd_product_in_place;
// Everything else: cache-sized blocks of both operands are packed.
pd_product_route pd_product_by_packing;

// Divides a product of about this many cycles among threads.
polyad_status pd_product_divide(const pd_product *product, pd_product_route *route, double cycles);
