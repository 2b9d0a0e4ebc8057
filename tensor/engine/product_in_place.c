// Products that read their larger operand where it lies: small ones, and those with a skinny
// matrix, where packing would cost as much as multiplying.
#include "tensor/base/memory.h"
#include "tensor/engine/map.h"
#include "tensor/engine/product.h"

enum {
    STACK_BYTES = 16 << 10,
    CACHED_BYTES = 256 << 10,
    STREAMS = 16, // distant rows that the prefetchers and cache sets can follow at once
    C_BLOCK_BYTES = 128 << 10, // the part of c that is revisited for each group of streams
    DEPTH_BYTES = 2 << 10,
};

// The width of the next tile. Four vectors run faster as two and two than as three and one.
static int64_t next_width(int64_t remaining, int64_t lanes) {
    if (remaining <= PD_TILE_VECTORS * lanes)
        return remaining;
    return (remaining <= (PD_TILE_VECTORS + 1) * lanes ? 2 : PD_TILE_VECTORS) * lanes;
}

static void prefetch_rows(const char *start, int64_t rows, int64_t row_bytes, int64_t bytes) {
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < bytes; j += PD_CACHE_LINE)
            __builtin_prefetch(start + i * row_bytes + j, 0, 2);
}

// `b_ahead` entries further on lies the block of b that comes next, if that is worth fetching.
static void run_block(polyad_type type, const pd_block_product *block, int64_t b_ahead) {
    const pd_kernels *kernels = pd_kernels_for(type);
    const int64_t bytes = pd_bytes(type);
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
                    .accumulate = block->accumulate};
    // The larger operand is passed over once, in the outer loop.
    const int64_t row_band = block->rows < block->columns && b_ahead ? block->rows : height;
    for (int64_t band = 0; band < block->rows; band += row_band) {
        for (int64_t j = 0, width = 0; j < block->columns; j += width) {
            width = next_width(block->columns - j, kernels->lanes);
            tile.b = (const char *)block->b + j * bytes;
            if (b_ahead)
                prefetch_rows((const char *)tile.b + b_ahead * bytes, block->depth,
                              block->b_step * bytes, width * bytes);
            for (int64_t i = band; i < pd_min(band + row_band, block->rows); i += height) {
                tile.a = (const char *)block->a + i * block->a_row * bytes;
                tile.c = (char *)block->c + (i * block->c_row + j) * bytes;
                const bool fetches_a = j == 0 && !b_ahead && i + height < block->rows;
                tile.upcoming =
                    (const char *)tile.a + (fetches_a ? height * block->a_row * bytes : 0);
                tile.upcoming_step = !fetches_a           ? 0
                                     : block->a_step == 1 ? height * bytes
                                                          : block->a_step * bytes;
                kernels->tile(&tile, pd_min(height, block->rows - i), width);
            }
        }
    }
}

void pd_block_product_run(polyad_type type, const pd_block_product *product) {
    run_block(type, product, 0);
}

// Cuts one strided matrix product into blocks that suit the caches.
static void run_matrix(polyad_type type, const pd_block_product *whole) {
    const int64_t bytes = pd_bytes(type);
    const bool b_streams = whole->columns > whole->rows;
    const bool depth_is_strided =
        b_streams ? whole->columns * whole->depth * bytes > STACK_BYTES
                  : whole->a_step != 1 && whole->rows * whole->depth * bytes > CACHED_BYTES;
    const int64_t depth_block =
        pd_even_block(whole->depth, depth_is_strided ? STREAMS : DEPTH_BYTES / bytes, 1);
    if (depth_block == whole->depth && !depth_is_strided) {
        run_block(type, whole, 0);
        return;
    }
    const int64_t span =
        pd_max(PD_MAX_TILE_COLUMNS, C_BLOCK_BYTES / bytes / pd_min(whole->rows, whole->columns));
    const int64_t row_block =
        b_streams ? whole->rows : pd_even_block(whole->rows, span, PD_MAX_TILE_ROWS);
    const int64_t column_block =
        b_streams ? pd_even_block(whole->columns, span, PD_MAX_TILE_COLUMNS) : whole->columns;
    pd_block_product block = *whole;
    for (int64_t i = 0; i < whole->rows; i += row_block) {
        for (int64_t j = 0; j < whole->columns; j += column_block) {
            for (int64_t k = 0; k < whole->depth; k += depth_block) {
                block.rows = pd_min(row_block, whole->rows - i);
                block.columns = pd_min(column_block, whole->columns - j);
                block.depth = pd_min(depth_block, whole->depth - k);
                block.a = pd_advance(type, whole->a, i * whole->a_row + k * whole->a_step);
                block.b = pd_advance(type, whole->b, k * whole->b_step + j);
                block.c = pd_advance(type, whole->c, i * whole->c_row + j);
                block.accumulate = whole->accumulate || k > 0;
                const bool restarts =
                    k + depth_block >= whole->depth && j + column_block < whole->columns;
                const int64_t ahead =
                    restarts ? column_block - k * whole->b_step : block.depth * whole->b_step;
                run_block(type, &block, b_streams && depth_is_strided ? ahead : 0);
            }
        }
    }
}

// Gives b's loops the strides of a dense copy, and lists them for making that copy.
static void plan_copy_of_b(pd_loop *loops, int count, int64_t *size, pd_nest *copying) {
    for (int i = 0; i < count; i++) {
        if (loops[i].stride[PD_B] == 0 && *size > 1)
            continue;
        pd_nest_add(copying, (pd_loop){loops[i].extent, {loops[i].stride[PD_B], 0, *size}});
        loops[i].stride[PD_B] = *size;
        *size *= loops[i].extent;
    }
}

polyad_status pd_product_in_place(const pd_product *product) {
    const polyad_type type = product->type;
    const pd_nest *group = product->group;
    pd_loop row = pd_nest_loop(&group[PD_ROWS], 0);
    pd_loop column = pd_nest_loop(&group[PD_COLUMNS], 0);
    pd_loop step = pd_nest_loop(&group[PD_DEPTH], 0);
    pd_nest outer;
    pd_nest outer_depth;
    outer.count = outer_depth.count = 0;
    pd_nest_append(&outer, &group[PD_COLUMNS], 1);
    pd_nest_append(&outer, &group[PD_ROWS], 1);
    pd_nest_append(&outer_depth, &group[PD_DEPTH], 1);

    // The smaller operand is copied if its columns are not contiguous.
    PD_AUTO(pd_scope) scope = {0};
    _Alignas(PD_CACHE_LINE) char stack[STACK_BYTES];
    void *copy = NULL;
    pd_nest copying;
    copying.count = 0;
    if (column.stride[PD_B] != 1) {
        int64_t size = 1;
        plan_copy_of_b(&column, 1, &size, &copying);
        size = size > PD_MAX_LANES ? pd_round_up(size, PD_CACHE_LINE / pd_bytes(type)) : size;
        plan_copy_of_b(&step, 1, &size, &copying);
        plan_copy_of_b(outer_depth.loop, outer_depth.count, &size, &copying);
        plan_copy_of_b(outer.loop, outer.count, &size, &copying);
        copy = size * pd_bytes(type) <= STACK_BYTES
                   ? stack
                   : pd_scope_array(&scope, size, (size_t)pd_bytes(type));
        PD_TRY(scope.status);
    }

    pd_block_product matrix = {.rows = row.extent,
                               .columns = column.extent,
                               .depth = step.extent,
                               .a_row = row.stride[PD_A],
                               .a_step = step.stride[PD_A],
                               .b_step = step.stride[PD_B],
                               .c_row = row.stride[PD_C]};
    pd_cursor batch;
    pd_cursor output;
    pd_cursor term;
    pd_cursor_start(&batch, &group[PD_BATCH], 0);
    pd_cursor_start(&output, &outer, 0);
    pd_cursor_start(&term, &outer_depth, 0);
    do {
        const void *b = pd_advance(type, product->b, batch.offset[PD_B]);
        if (copy)
            pd_map_run(&(pd_map){pd_conversion_from(type), type, type, b, NULL, copy}, &copying);
        do {
            matrix.c = pd_advance(type, product->c, batch.offset[PD_C] + output.offset[PD_C]);
            matrix.accumulate = product->accumulate;
            do {
                matrix.a = pd_advance(type, product->a,
                                      batch.offset[PD_A] + output.offset[PD_A] + term.offset[PD_A]);
                matrix.b =
                    pd_advance(type, copy ? copy : b, output.offset[PD_B] + term.offset[PD_B]);
                run_matrix(type, &matrix);
                matrix.accumulate = true;
            } while (pd_cursor_next(&term));
        } while (pd_cursor_next(&output));
    } while (pd_cursor_next(&batch));
    return POLYAD_OK;
}
