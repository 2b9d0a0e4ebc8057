// Products that read their larger operand where it lies: small ones, and those with a skinny
// matrix, where packing would cost as much as multiplying.
#include "tensor/base/memory.h"
#include "tensor/engine/map.h"
#include "tensor/engine/prefetch.h"
#include "tensor/engine/product.h"

enum {
    STACK_BYTES = 16 << 10,
    C_BLOCK_BYTES = 128 << 10, // the part of c that is revisited for each group of streams
    DEPTH_BYTES = 2 << 10,
    STREAMS = 32,
    AMPLE_REUSE = 24, // from here on, revisiting c costs more than twice the streams do
    RUN_ROWS = 256,
    ALIASED_STREAMS = 16, // rows a multiple of ALIASING_BYTES apart compete for few cache sets
    ALIASING_BYTES = 512,
};

static void run_block(polyad_type type, const pd_block_product *block, bool b_streams,
                      pd_prefetch next) {
    const pd_kernels *kernels = pd_kernels_for(type);
    const int64_t bytes = pd_bytes(type);
    const int lane_bits = __builtin_ctzll((uint64_t)kernels->lanes);
    const int64_t height = block->rows > 4 * kernels->tile_rows
                               ? kernels->tile_rows
                               : pd_even_block(block->rows, kernels->tile_rows, 1);
    int64_t c_rows[PD_MAX_TILE_ROWS];
    for (int64_t i = 0; i < PD_MAX_TILE_ROWS; i++)
        c_rows[i] = i * block->c_row;
    pd_tile tile = {.depth = block->depth,
                    .a_row = block->a_row,
                    .a_step = block->a_step,
                    .b_step = block->b_step,
                    .c_rows = c_rows,
                    .accumulate = block->accumulate,
                    .conjugate_a = block->conjugate_a,
                    .conjugate_b = block->conjugate_b};
    // The operand that streams is passed over once, in the outer loop.
    const int64_t row_band = b_streams ? block->rows : height;
    for (int64_t band = 0; band < block->rows; band += row_band) {
        for (int64_t j = 0, width = 0; j < block->columns; j += width) {
            width = pd_tile_width(block->columns - j, kernels->lanes);
            tile.b = (const char *)block->b + j * bytes;
            for (int64_t i = band; i < pd_min(band + row_band, block->rows); i += height) {
                tile.a = (const char *)block->a + i * block->a_row * bytes;
                tile.c = (char *)block->c + (i * block->c_row + j) * bytes;
                pd_prefetch_assign(&next, ((width - 1) >> lane_bits) + 1, &tile);
                kernels->tile(&tile, pd_min(height, block->rows - i), width);
            }
        }
    }
}

void pd_block_product_run(polyad_type type, const pd_block_product *product) {
    run_block(type, product, false, (pd_prefetch){0});
}

static int64_t prefetches_in(polyad_type type, const pd_block_product *block) {
    return pd_prefetch_count(pd_kernels_for(type), block->rows, block->columns, block->depth);
}

// The part of a product from these indices on, with at most these extents.
static pd_block_product part_of(polyad_type type, const pd_block_product *whole, int64_t i,
                                int64_t j, int64_t k, const int64_t most[3]) {
    pd_block_product part = *whole;
    part.rows = pd_min(most[0], whole->rows - i);
    part.columns = pd_min(most[1], whole->columns - j);
    part.depth = pd_min(most[2], whole->depth - k);
    part.a = pd_advance(type, whole->a, i * whole->a_row + k * whole->a_step);
    part.b = pd_advance(type, whole->b, k * whole->b_step + j);
    part.c = pd_advance(type, whole->c, i * whole->c_row + j);
    part.accumulate = whole->accumulate || k > 0;
    return part;
}

// Rows of a that lie along the depth stream through, with b in cache.
static void stream_rows(polyad_type type, const pd_block_product *whole) {
    const int64_t bytes = pd_bytes(type);
    const int64_t most[] = {
        whole->rows, whole->columns,
        pd_even_block(whole->depth, pd_max(DEPTH_BYTES, PD_CACHED_BYTES / whole->columns) / bytes,
                      1)};
    for (int64_t k = 0; k < whole->depth; k += most[2]) {
        const pd_block_product block = part_of(type, whole, 0, 0, k, most);
        const void *second_tile =
            pd_advance(type, block.a, pd_kernels_for(type)->tile_rows * block.a_row);
        const int64_t runs = block.a_row == block.depth ? block.rows : 0; // long rows need no help
        run_block(type, &block, false,
                  pd_prefetch_of(second_tile, runs, block.depth * bytes, block.a_row * bytes,
                                 prefetches_in(type, &block)));
    }
}

// The larger operand lies across the depth. A few of its rows at a time stream through, adding to
// a block of c that stays in cache: in `scratch`, if there is one, where it is aligned and does not
// alias. `following` is the same operand of the next product.
static void stream_across(polyad_type type, const pd_block_product *whole, bool b_streams,
                          const void *following, void *scratch) {
    const int64_t bytes = pd_bytes(type);
    const int64_t length = b_streams ? whole->columns : whole->rows;
    const int64_t reuse = pd_max(16, b_streams ? whole->rows : whole->columns);
    const int64_t step = b_streams ? whole->b_step : whole->a_step;
    const void *streamed = b_streams ? whole->b : whole->a;
    const int64_t span = pd_even_block(
        length, pd_max(PD_MAX_TILE_COLUMNS, C_BLOCK_BYTES / bytes / reuse), PD_MAX_TILE_COLUMNS);
    // Short rows that follow each other are one stream, however many they are.
    const bool is_one_run = step == length && step * bytes <= 2L * PD_CACHE_LINE;
    const int64_t most_streams = reuse * pd_parts(type) >= AMPLE_REUSE ? 2 * STREAMS : STREAMS;
    const int64_t streams = pd_even_block(whole->depth,
                                          is_one_run                      ? RUN_ROWS
                                          : step * bytes % ALIASING_BYTES ? most_streams
                                                                          : ALIASED_STREAMS,
                                          1);
    const int64_t most[] = {b_streams ? whole->rows : span, b_streams ? span : whole->columns,
                            whole->depth};
    for (int64_t at = 0; at < length; at += span) {
        const pd_block_product target =
            part_of(type, whole, b_streams ? 0 : at, b_streams ? at : 0, 0, most);
        pd_block_product sums = target;
        const int64_t padded = pd_round_up(target.columns, PD_MAX_LANES) + PD_CACHE_LINE / bytes;
        if (scratch && streams < whole->depth && !whole->accumulate &&
            target.rows * padded * bytes <= 2L * C_BLOCK_BYTES) {
            sums.c = scratch;
            sums.c_row = padded;
        }
        for (int64_t k = 0; k < whole->depth; k += streams) {
            const pd_block_product block =
                part_of(type, &sums, 0, 0, k, (int64_t[]){sums.rows, sums.columns, streams});
            const int64_t next_k = k + streams < whole->depth ? k + streams : 0;
            const int64_t next_at = next_k ? at : at + span < length ? at + span : 0;
            const void *next =
                pd_advance(type, next_k || next_at ? streamed : following, next_k * step + next_at);
            run_block(type, &block, b_streams,
                      pd_prefetch_of(next, is_one_run ? 0 : pd_min(streams, whole->depth - next_k),
                                     pd_min(span, length - next_at) * bytes, step * bytes,
                                     prefetches_in(type, &block)));
        }
        if (sums.c != target.c)
            pd_kernels_for(type)->elementwise[pd_conversion_from(type)](
                &(pd_strip){.rows = sums.rows,
                            .count = sums.columns,
                            .a = scratch,
                            .c = target.c,
                            .row = {padded, 0, target.c_row},
                            .step = {1, 0, 1}});
    }
}

// Gives b's loops the strides of a dense copy, and lists them for making that copy.
static void plan_copy_of_b(pd_loop *loops, int count, int64_t *size, pd_nest *copying) {
    for (int i = 0; i < count; i++) {
        if (loops[i].stride[PD_B] == 0 && *size > 1)
            continue;
        pd_nest_add(copying, (pd_loop){.extent = loops[i].extent,
                                       .stride = {loops[i].stride[PD_B], 0, *size}});
        loops[i].stride[PD_B] = *size;
        *size *= loops[i].extent;
    }
}

// The innermost loop of each group forms a matrix product; the others repeat it.
typedef struct {
    pd_block_product matrix;
    pd_nest outer, outer_depth;
    bool is_cached, b_streams;
    void *scratch;
} repetition;

static void repeat(polyad_type type, const repetition *plan, const void *a, const void *b,
                   void *c) {
    pd_block_product matrix = plan->matrix;
    const int64_t ahead = pd_nest_loop(&plan->outer, 0).stride[plan->b_streams ? PD_B : PD_A];
    pd_cursor output;
    pd_cursor term;
    pd_cursor_start(&output, &plan->outer, 0);
    pd_cursor_start(&term, &plan->outer_depth, 0);
    do {
        matrix.c = pd_advance(type, c, output.offset[PD_C]);
        matrix.accumulate = plan->matrix.accumulate;
        do {
            matrix.a = pd_advance(type, a, output.offset[PD_A] + term.offset[PD_A]);
            matrix.b = pd_advance(type, b, output.offset[PD_B] + term.offset[PD_B]);
            if (plan->is_cached)
                run_block(type, &matrix, false, (pd_prefetch){0});
            else if (!plan->b_streams && matrix.a_step == 1)
                stream_rows(type, &matrix);
            else
                stream_across(type, &matrix, plan->b_streams,
                              pd_advance(type, plan->b_streams ? matrix.b : matrix.a, ahead),
                              plan->scratch);
            matrix.accumulate = true;
        } while (pd_cursor_next(&term));
    } while (pd_cursor_next(&output));
}

polyad_status pd_product_in_place(const pd_product *product) {
    const polyad_type type = product->type;
    const int64_t bytes = pd_bytes(type);
    const pd_nest *group = product->group;
    const int64_t rows = pd_nest_size(&group[PD_ROWS]);
    const int64_t columns = pd_nest_size(&group[PD_COLUMNS]);
    const pd_loop row = pd_nest_loop(&group[PD_ROWS], 0);
    pd_loop column = pd_nest_loop(&group[PD_COLUMNS], 0);
    pd_loop step = pd_nest_loop(&group[PD_DEPTH], 0);
    PD_AUTO(pd_scope) scope = {0};
    repetition plan;
    plan.outer.count = plan.outer_depth.count = 0;
    pd_nest_append(&plan.outer, &group[PD_COLUMNS], 1);
    pd_nest_append(&plan.outer, &group[PD_ROWS], 1);
    pd_nest_append(&plan.outer_depth, &group[PD_DEPTH], 1);
    plan.is_cached =
        pd_max(rows, columns) * pd_nest_size(&group[PD_DEPTH]) * bytes <= PD_CACHED_BYTES;
    plan.b_streams = columns > rows;
    plan.scratch =
        plan.b_streams && !plan.is_cached ? pd_scope_array(&scope, 2, C_BLOCK_BYTES) : NULL;

    // The smaller operand is copied if its columns are not contiguous.
    _Alignas(PD_CACHE_LINE) char stack[STACK_BYTES];
    void *copy = NULL;
    pd_nest copying;
    copying.count = 0;
    if (column.stride[PD_B] != 1) {
        int64_t size = 1;
        plan_copy_of_b(&column, 1, &size, &copying);
        size = size > PD_MAX_LANES ? pd_round_up(size, PD_CACHE_LINE / bytes) : size;
        plan_copy_of_b(&step, 1, &size, &copying);
        plan_copy_of_b(plan.outer_depth.loop, plan.outer_depth.count, &size, &copying);
        plan_copy_of_b(plan.outer.loop, plan.outer.count, &size, &copying);
        copy = size * bytes <= STACK_BYTES ? stack : pd_scope_array(&scope, size, (size_t)bytes);
    }
    PD_TRY(scope.status);
    plan.matrix = (pd_block_product){.rows = row.extent,
                                     .columns = column.extent,
                                     .depth = step.extent,
                                     .a = NULL,
                                     .a_row = row.stride[PD_A],
                                     .a_step = step.stride[PD_A],
                                     .b_step = step.stride[PD_B],
                                     .c = NULL,
                                     .c_row = row.stride[PD_C],
                                     .accumulate = product->accumulate,
                                     .conjugate_a = product->conjugate_a,
                                     .conjugate_b = product->conjugate_b};
    pd_cursor batch;
    pd_cursor_start(&batch, &group[PD_BATCH], 0);
    do {
        const void *b = pd_advance(type, product->b, batch.offset[PD_B]);
        if (copy)
            pd_map_run(&(pd_map){.operation = pd_conversion_from(type),
                                 .a_type = type,
                                 .type = type,
                                 .a = b,
                                 .c = copy},
                       &copying);
        repeat(type, &plan, pd_advance(type, product->a, batch.offset[PD_A]), copy ? copy : b,
               pd_advance(type, product->c, batch.offset[PD_C]));
    } while (pd_cursor_next(&batch));
    return POLYAD_OK;
}
