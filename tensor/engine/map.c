#include "tensor/engine/map.h"

#include "tensor/base/threads.h"

#include <string.h>

enum {
    STRIP_ENTRIES = 1 << 14,
    SHORT_ROW = 4,
    SPLIT_ROWS = 512,
    LONG_RUN_BYTES = 256,
    CROSSED_SIDE = 32,          // the side of a block that operands traverse in different orders
    SMALLEST_REARRANGED = 1024, // below this, building offset tables costs more than it saves
};

typedef struct {
    pd_strip_visitor *visit;
    void *context;
    pd_loop inner, second;
    int64_t inner_block, second_block;
    pd_nest blocks; // over blocks of the two loops, then the other loops
    int64_t block_count, pieces;
} map_plan;

static polyad_status run_strip(void *context, pd_loop inner, pd_loop second,
                               const int64_t *offset) {
    const pd_map *map = context;
    const pd_strip strip = pd_map_strip(map, inner, second, offset);
    pd_kernels_for(map->type)->elementwise[map->operation](&strip);
    return POLYAD_OK;
}

static polyad_status map_piece(void *context, int64_t piece, int worker) {
    (void)worker;
    const map_plan *plan = context;
    const int64_t first = pd_piece_start(plan->block_count, plan->pieces, piece);
    const int64_t end = pd_piece_start(plan->block_count, plan->pieces, piece + 1);
    pd_cursor cursor;
    pd_cursor_start(&cursor, &plan->blocks, first);
    for (int64_t block = first; block < end; block++, pd_cursor_next(&cursor)) {
        pd_loop inner = plan->inner;
        pd_loop second = plan->second;
        inner.extent =
            pd_min(plan->inner_block, inner.extent - cursor.index[0] * plan->inner_block);
        second.extent =
            pd_min(plan->second_block, second.extent - cursor.index[1] * plan->second_block);
        PD_TRY(plan->visit(plan->context, inner, second, cursor.offset));
    }
    return POLYAD_OK;
}

// If an input runs fastest along another loop than the output does, makes that loop the second.
static bool pair_crossed_loops(pd_nest *nest) {
    for (int operand = PD_A; operand <= PD_B; operand++) {
        const int fastest = pd_nest_fastest(nest, operand, 0);
        if (fastest > 0 && nest->loop[0].stride[operand] != 0) {
            pd_nest_move(nest, fastest, 1);
            return true;
        }
    }
    return false;
}

// Such as N x 3 to 3 x N, for which tiles would be mostly empty.
static bool splits_short_rows(const pd_nest *nest) {
    const int64_t step = nest->loop[0].stride[PD_A];
    return step > 1 && step <= SHORT_ROW && nest->loop[0].extent > CROSSED_SIDE;
}

static bool is_rearrangement(const pd_map *map, const pd_nest *nest, int64_t size) {
    if (map->operation != pd_conversion_from(map->type) || size < SMALLEST_REARRANGED ||
        splits_short_rows(nest))
        return false;
    // Long runs need no tiles, unless those are to write past the caches.
    const pd_loop run = nest->loop[0];
    const int64_t bytes = pd_bytes(map->type);
    if (run.stride[PD_A] == 1 && run.stride[PD_C] == 1 && run.extent * bytes >= LONG_RUN_BYTES &&
        size * bytes < PD_STREAMED_BYTES)
        return false;
    for (int i = 1; i < nest->count; i++)
        if (pd_abs(nest->loop[i].stride[PD_A]) < pd_abs(nest->loop[i - 1].stride[PD_A]))
            return nest->loop[i].stride[PD_A] != 0;
    return false;
}

// `nest` is simplified for c, and not empty.
static polyad_status visit_blocks(pd_nest *nest, double cycles, pd_strip_visitor *visit,
                                  void *context) {
    const bool crossed = pair_crossed_loops(nest);
    map_plan plan;
    plan.visit = visit;
    plan.context = context;
    plan.inner = pd_nest_loop(nest, 0);
    plan.second = pd_nest_loop(nest, 1);
    plan.inner_block = pd_min(plan.inner.extent, !crossed                  ? STRIP_ENTRIES
                                                 : splits_short_rows(nest) ? SPLIT_ROWS
                                                                           : CROSSED_SIDE);
    plan.second_block = pd_min(plan.second.extent, STRIP_ENTRIES / plan.inner_block);
    plan.blocks.count = 2;
    plan.blocks.loop[0] = pd_loop_of_blocks(plan.inner, plan.inner_block);
    plan.blocks.loop[1] = pd_loop_of_blocks(plan.second, plan.second_block);
    pd_nest_append(&plan.blocks, nest, 2);
    plan.block_count = pd_nest_size(&plan.blocks);
    plan.pieces = pd_workers(cycles);
    return pd_parallel((int)plan.pieces, plan.pieces, map_piece, &plan);
}

polyad_status pd_visit_strips(pd_nest *nest, double cycles_per_entry, pd_strip_visitor *visit,
                              void *context) {
    const int64_t size = pd_nest_size(nest);
    if (size == 0)
        return POLYAD_OK;
    pd_nest_simplify(nest, PD_C);
    return visit_blocks(nest, (double)size * cycles_per_entry, visit, context);
}

void pd_map_run(const pd_map *map, pd_nest *nest) {
    const int64_t size = pd_nest_size(nest);
    if (size == 0)
        return;
    pd_nest_simplify(nest, PD_C);
    if (nest->count <= 2 && size < SMALLEST_REARRANGED) {
        run_strip((void *)map, pd_nest_loop(nest, 0), pd_nest_loop(nest, 1),
                  (int64_t[PD_OPERANDS]){0});
        return;
    }
    if (is_rearrangement(map, nest, size)) {
        pd_rearrange(map->type, map->a, map->c, nest);
        return;
    }
    visit_blocks(nest, (double)size * (double)pd_bytes(map->type) / 8, run_strip, (void *)map);
}

void pd_map_tensors(pd_elementwise operation, pd_scalar alpha, const polyad_tensor *a,
                    pd_scalar beta, const polyad_tensor *b, const polyad_tensor *c) {
    pd_nest nest;
    pd_nest_of(a, b, c, &nest);
    pd_map_run(&(pd_map){.operation = operation,
                         .a_type = a->type,
                         .type = c->type,
                         .a = a->data,
                         .b = b ? b->data : NULL,
                         .c = c->data,
                         .alpha = alpha,
                         .beta = beta},
               &nest);
}

void pd_copy(const polyad_tensor *from, const polyad_tensor *to) {
    pd_map_tensors(pd_conversion_from(from->type), 0, from, 0, NULL, to);
}

void pd_fill(pd_scalar value, const polyad_tensor *to) {
    const polyad_tensor repeated = {.data = &value, .type = POLYAD_C128};
    pd_copy(&repeated, to);
}
