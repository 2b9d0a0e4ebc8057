// How a packed product is cut into cache blocks, and where the entries of each block lie.
#pragma once

#include "tensor/base/memory.h"
#include "tensor/engine/product.h"

// The sides of a block, in the order of the loops over blocks. If b runs fastest along a later
// loop of the columns or the depth, that loop is a side of its own: packing then reads along it.
enum {
    PD_CROSSED_COLUMNS,
    PD_BLOCK_COLUMNS,
    PD_CROSSED_DEPTH,
    PD_BLOCK_DEPTH,
    PD_BLOCK_ROWS,
    PD_SIDES
};

typedef struct {
    const pd_product *product;
    pd_nest side[PD_SIDES];
    int64_t origin[PD_SIDES], extent[PD_SIDES], block[PD_SIDES];
    pd_loop crossed; // of the two crossed sides, at most one is longer than 1
    pd_nest blocks;  // a loop for each side, then the batch
    bool fetches_ahead;
} pd_blocking;

// False if the product's share is empty, as it can be among very many threads.
bool pd_blocking_plan(const pd_product *product, pd_blocking *plan);

typedef struct {
    int64_t first[PD_SIDES], count[PD_SIDES];
    // Both have the depth in their columns' or rows' offsets. The rows of b are also its crossed
    // side, and go to the place (crossed index) x depth + (depth index).
    pd_scattered a, b;
    void *c;
    int64_t *c_rows, *c_columns;
    int64_t *a_rows, *a_depth, *b_rows, *b_places, *b_columns;
} pd_block;

// Takes room for the tables, and leaves the block nowhere.
void pd_block_start(const pd_blocking *plan, pd_scope *scope, pd_block *block);

// Moves to a position in plan->blocks. Only the tables that change are made again.
void pd_block_move(const pd_blocking *plan, const pd_cursor *at, pd_block *block);

// Lists an address in each cache line of the matrix, in runs, as far as there is room. Returns the
// list's end.
const void **pd_list_lines(polyad_type type, const pd_scattered *matrix, const void **lines,
                           const void **end);
