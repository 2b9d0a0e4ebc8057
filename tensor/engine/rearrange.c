// Permuting copies. A tile is long along both the input's and the output's fastest loops; it is
// gathered into a buffer that stays in cache and written out in whole runs.
#include "tensor/base/threads.h"
#include "tensor/engine/map.h"

enum {
    BUFFER_BYTES = 32 << 10,
    RUN_BYTES = 512, // what a tile aims for along the output
    MAX_SIDE = 1024,
    STREAMED_TILE_BYTES = 2 << 20,
};

// The loops along one side of a tile. The outermost is cut into blocks.
typedef struct {
    pd_nest loops;
    int64_t size;  // entries in a whole tile's side
    int64_t total; // entries in all of its blocks
    int64_t a_offset[MAX_SIDE], c_offset[MAX_SIDE];
} tile_side;

typedef struct {
    polyad_type type;
    const void *a;
    void *c;
    tile_side rows, columns;
    pd_nest tiles; // over blocks of rows, blocks of columns, then the other loops
    int64_t tile_count, pieces;
    enum {
        BUFFERED,
        DIRECT,
        STREAMED
    } route;
} rearrangement;

static void remove_loop(pd_nest *nest, int index) {
    for (int i = index + 1; i < nest->count; i++)
        nest->loop[i - 1] = nest->loop[i];
    nest->count--;
}

// Moves the operand's fastest loops from `rest` to the side until it holds about `target` entries,
// and returns the loop over its blocks. It leaves the loop with a's stride `reserved`, unless that
// would lengthen runs that are too short for a vector.
static pd_loop fill_side(pd_nest *rest, int operand, int64_t target, int64_t reserved,
                         tile_side *side) {
    const int64_t multiple = PD_MAX_LANES / 2;
    pd_loop blocks = {.extent = 1};
    side->loops.count = 0;
    side->size = side->total = 1;
    while (blocks.extent == 1 && 2 * side->size <= target) {
        const int next = pd_nest_fastest(rest, operand, 0);
        if (next < 0)
            break;
        const pd_loop loop = rest->loop[next];
        const bool would_help = side->size < multiple / 2 && loop.stride[operand] == side->size;
        if (loop.stride[PD_A] == reserved && side->size > 1 && !would_help)
            break;
        const int64_t room = target / side->size;
        const int64_t block = pd_min(room, pd_even_block(loop.extent, room, multiple));
        remove_loop(rest, next);
        pd_nest_add(&side->loops, loop);
        blocks = pd_loop_of_blocks(loop, block);
        side->total *= loop.extent;
        side->size *= block;
    }
    pd_nest_offsets(&side->loops, PD_A, 0, side->size, side->a_offset);
    pd_nest_offsets(&side->loops, PD_C, 0, side->size, side->c_offset);
    return blocks;
}

static polyad_status move_tiles(void *context, int64_t piece, int worker) {
    (void)worker;
    const rearrangement *plan = context;
    const pd_kernels *kernels = pd_kernels_for(plan->type);
    const tile_side *rows = &plan->rows;
    const tile_side *columns = &plan->columns;
    _Alignas(64) char buffer[BUFFER_BYTES];
    const int64_t first = pd_piece_start(plan->tile_count, plan->pieces, piece);
    const int64_t end = pd_piece_start(plan->tile_count, plan->pieces, piece + 1);
    pd_cursor at;
    pd_cursor_start(&at, &plan->tiles, first);
    for (int64_t tile = first; tile < end; tile++) {
        const int64_t height = pd_min(rows->size, rows->total - at.index[0] * rows->size);
        const int64_t width = pd_min(columns->size, columns->total - at.index[1] * columns->size);
        pd_scattered from = {.data = pd_advance(plan->type, plan->a, at.offset[PD_A]),
                             .rows = height,
                             .columns = width,
                             .row_offset = rows->a_offset,
                             .column_offset = columns->a_offset};
        const pd_scattered to = {.data = pd_advance(plan->type, plan->c, at.offset[PD_C]),
                                 .rows = height,
                                 .columns = width,
                                 .row_offset = rows->c_offset,
                                 .column_offset = columns->c_offset};
        pd_cursor_next(&at);
        if (plan->route == STREAMED) {
            kernels->stream_tile(&from, pd_advance(plan->type, plan->a, at.offset[PD_A]), to.data,
                                 rows->c_offset);
        } else if (plan->route == DIRECT) {
            from.row_place = rows->c_offset;
            kernels->gather(&from, to.data, 1);
        } else {
            kernels->gather(&from, buffer, width);
            kernels->scatter(buffer, width, &to);
        }
    }
    return POLYAD_OK;
}

static bool is_dense_in_c(const pd_nest *nest) {
    for (int64_t i = 0, size = 1; i < nest->count; size *= nest->loop[i++].extent)
        if (nest->loop[i].stride[PD_C] != size)
            return false;
    return true;
}

static void plan_tiles(const pd_nest *nest, int64_t columns, int64_t entries, rearrangement *plan) {
    pd_nest rest;
    rest.count = 0;
    pd_nest_append(&rest, nest, 0);
    const int64_t fastest_input = nest->loop[pd_nest_fastest(nest, PD_A, 0)].stride[PD_A];
    plan->tiles.loop[1] = fill_side(&rest, PD_C, columns, fastest_input, &plan->columns);
    plan->tiles.loop[0] = fill_side(
        &rest, PD_A, pd_min(PD_MAX_STREAMED_ROWS, entries / plan->columns.size), 0, &plan->rows);
    plan->tiles.count = 2;
    pd_nest_simplify(&rest, PD_A);
    pd_nest_append(&plan->tiles, &rest, 0);
    plan->tile_count = pd_nest_size(&plan->tiles);
}

void pd_rearrange(polyad_type type, const void *a, void *c, const pd_nest *nest) {
    const int64_t bytes = pd_nest_size(nest) * pd_bytes(type);
    rearrangement plan;
    plan.type = type;
    plan.a = a;
    plan.c = c;
    plan.route = BUFFERED;
    if (bytes >= PD_STREAMED_BYTES && (uintptr_t)c % (size_t)pd_bytes(type) == 0) {
        plan_tiles(nest, MAX_SIDE, STREAMED_TILE_BYTES / pd_bytes(type), &plan);
        plan.route = is_dense_in_c(&plan.columns.loops) ? STREAMED : BUFFERED;
    }
    if (plan.route != STREAMED) {
        plan_tiles(nest, RUN_BYTES / pd_bytes(type), BUFFER_BYTES / pd_bytes(type), &plan);
        plan.route = is_dense_in_c(&plan.columns.loops) ? DIRECT : BUFFERED;
    }
    plan.pieces = pd_workers((double)bytes / 8);
    pd_parallel((int)plan.pieces, plan.pieces, move_tiles, &plan);
}
