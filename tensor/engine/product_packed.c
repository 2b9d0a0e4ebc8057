// The general product. As in TBLIS (Matthews 2018), tables of offsets let blocks be packed straight
// from strided tensors, so no operand is ever unfolded. A complex product runs on the real tile
// kernel: a's parts interleave along the depth, and each row of b is followed by i times itself.
#include "tensor/base/memory.h"
#include "tensor/engine/prefetch.h"
#include "tensor/engine/product.h"

enum {
    REAL_DEPTH = 256,          // a panel of a stays in the first-level cache
    B_BLOCK_BYTES = 400 << 10, // a block of b in the second
    ROW_BLOCK = 2048,          // and a block of a in the third
    FEW_ROWS = 128,
    PACKED_TOGETHER = 16, // rows of b read side by side
};

// Columns that share a register tile.
typedef struct {
    int64_t first, width;
    int64_t padded_width, vectors;
    char *packed;
    bool is_contiguous; // in c
} column_panel;

typedef struct {
    const pd_product *product;
    const pd_kernels *kernels, *real_kernels;
    int64_t bytes, parts;
    int64_t rows, columns, depth; // of the present blocks
    int64_t first_row, first_column;
    int64_t *a_rows, *c_rows, *real_c_rows, *a_depth, *b_depth, *b_columns, *c_columns;
    char *packed_a, *packed_b;
    const char *a; // the present block: packed_a, or a itself if its rows are contiguous
    int64_t a_row; // entries between its rows
    column_panel *panels;
    int64_t panel_count;
} workspace;

static int64_t adjacent_count(const int64_t *offset, int64_t count) {
    int64_t length = 1;
    while (length < count && offset[length] == offset[0] + length)
        length++;
    return length;
}

// Panels end where c's contiguous runs do, unless those are too short to fill vectors.
static void cut_panels(workspace *work) {
    const int64_t lanes = work->kernels->lanes;
    const int64_t widest = PD_TILE_VECTORS * lanes;
    const pd_loop inner = pd_nest_loop(&work->product->group[PD_COLUMNS], 0);
    const bool follows_runs =
        inner.stride[PD_C] == 1 &&
        (inner.extent % lanes == 0 || inner.extent >= lanes * (1 + work->depth / 64));
    char *packed = work->packed_b;
    work->panel_count = 0;
    for (int64_t first = 0; first < work->columns;) {
        const int64_t remaining = work->columns - first;
        const int64_t run =
            adjacent_count(work->c_columns + first, pd_min(remaining, widest + lanes + 1));
        const int64_t reach = follows_runs ? run : remaining;
        const int64_t width = reach <= widest           ? reach
                              : reach <= widest + lanes ? 2 * lanes
                                                        : widest;
        const int64_t padded = pd_round_up(width, lanes);
        work->panels[work->panel_count++] = (column_panel){.first = first,
                                                           .width = width,
                                                           .padded_width = padded,
                                                           .vectors = padded / lanes,
                                                           .packed = packed,
                                                           .is_contiguous = run >= width};
        packed += padded * work->depth * work->parts * work->bytes;
        first += width;
    }
}

static void pack_b(const workspace *work, const void *b) {
    const bool rows_are_contiguous =
        pd_nest_loop(&work->product->group[PD_COLUMNS], 0).stride[PD_B] == 1;
    const int64_t together = rows_are_contiguous ? PACKED_TOGETHER : work->depth;
    for (int64_t k = 0; k < work->depth; k += together) {
        for (int64_t p = 0; p < work->panel_count; p++) {
            const column_panel *panel = &work->panels[p];
            const int64_t row = panel->padded_width * work->parts;
            const pd_scattered from = {.data = (void *)b,
                                       .rows = pd_min(together, work->depth - k),
                                       .columns = panel->width,
                                       .row_offset = work->b_depth + k,
                                       .column_offset = work->b_columns + panel->first};
            char *to = panel->packed + k * row * work->bytes;
            work->kernels->gather(&from, to, row);
            if (work->parts == 2)
                work->kernels->expand(to, from.rows, panel->padded_width,
                                      work->product->conjugate_a, work->product->conjugate_b);
        }
    }
}

// The tiles fetch the next block of b meanwhile if it is given, and otherwise the next rows of a.
static void multiply_blocks(const workspace *work, pd_prefetch next, void *c, bool accumulate) {
    const int64_t tile_rows = pd_even_block(work->rows, work->kernels->tile_rows, 1);
    const int64_t parts = work->parts;
    const int64_t widest = PD_TILE_VECTORS * work->kernels->lanes;
    const int64_t prefetches = pd_prefetch_count(work->real_kernels, work->rows,
                                                 work->columns * parts, work->depth * parts);
    const int64_t row_bytes = work->a_row * work->bytes;
    if (next.runs == 0 && work->a_row < 2 * work->depth + PD_CACHE_LINE)
        next = pd_prefetch_of(work->a + tile_rows * row_bytes, work->rows, row_bytes, row_bytes,
                              prefetches);
    else
        next = pd_prefetch_of(next.run, next.runs, next.run_bytes, next.run_stride, prefetches);
    _Alignas(PD_CACHE_LINE) char spare[PD_MAX_TILE_ROWS * PD_TILE_VECTORS * PD_CACHE_LINE];
    int64_t spare_rows[PD_MAX_TILE_ROWS];
    for (int64_t i = 0; i < PD_MAX_TILE_ROWS; i++)
        spare_rows[i] = i * widest * parts;
    pd_tile tile = {.depth = work->depth * parts, .a_row = work->a_row * parts, .a_step = 1};
    for (int64_t i = 0; i < work->rows; i += tile_rows) {
        const int64_t height = pd_min(tile_rows, work->rows - i);
        tile.a = work->a + i * row_bytes;
        for (int64_t p = 0; p < work->panel_count; p++) {
            const column_panel *panel = &work->panels[p];
            const int64_t *c_columns = work->c_columns + panel->first;
            const int64_t below = work->first_row + i - work->first_column - panel->first;
            if (work->product->triangle > 0 ? below + height <= 0
                                            : work->product->triangle < 0 && below >= panel->width)
                continue;
            tile.b = panel->packed;
            tile.b_step = panel->padded_width * parts;
            tile.c = panel->is_contiguous ? (char *)c + c_columns[0] * work->bytes : spare;
            tile.c_rows = panel->is_contiguous ? work->real_c_rows + i : spare_rows;
            tile.accumulate = accumulate && panel->is_contiguous;
            pd_prefetch_assign(&next, panel->vectors, &tile);
            work->real_kernels->tile(&tile, height, panel->width * parts);
            if (!panel->is_contiguous)
                work->kernels->scatter(spare, widest,
                                       &(pd_scattered){.data = c,
                                                       .rows = height,
                                                       .columns = panel->width,
                                                       .row_offset = work->c_rows + i,
                                                       .column_offset = c_columns},
                                       accumulate);
        }
    }
}

// Multiplies the present block of a with all columns of b.
static void sweep_columns(workspace *work, int64_t column_block, const void *b, void *c,
                          bool accumulate) {
    const pd_nest *columns = &work->product->group[PD_COLUMNS];
    const int64_t total = pd_nest_size(columns);
    for (int64_t j = 0; j < total; j += column_block) {
        work->first_column = j;
        work->columns = pd_min(column_block, total - j);
        pd_nest_offsets(columns, PD_B, j, work->columns, work->b_columns);
        pd_nest_offsets(columns, PD_C, j, work->columns, work->c_columns);
        cut_panels(work);
        pack_b(work, b);
        // With few rows, b comes from memory faster than the tiles can hide unless they fetch it.
        pd_prefetch next = {0};
        const pd_loop step = pd_nest_loop(&work->product->group[PD_DEPTH], 0);
        if (work->rows <= FEW_ROWS && j + column_block < total &&
            pd_nest_loop(columns, 0).stride[PD_B] == 1) {
            int64_t start = 0;
            pd_nest_offsets(columns, PD_B, j + column_block, 1, &start);
            next = (pd_prefetch){.run = (const char *)b + (work->b_depth[0] + start) * work->bytes,
                                 .runs = pd_min(step.extent, work->depth),
                                 .run_bytes =
                                     pd_min(column_block, columns->loop[0].extent) * work->bytes,
                                 .run_stride = step.stride[PD_B] * work->bytes};
        }
        multiply_blocks(work, next, c, accumulate);
    }
}

polyad_status pd_product_by_packing(const pd_product *product) {
    const polyad_type type = product->type;
    const pd_nest *group = product->group;
    workspace work = {.product = product,
                      .kernels = pd_kernels_for(type),
                      .real_kernels = pd_kernels_for(pd_real_type(type)),
                      .bytes = pd_bytes(type),
                      .parts = pd_parts(type)};
    const int64_t lanes = work.kernels->lanes;
    const int64_t rows = pd_nest_size(&group[PD_ROWS]);
    const int64_t depth = pd_nest_size(&group[PD_DEPTH]);
    const int64_t depth_block =
        pd_even_block(depth, (int64_t)REAL_DEPTH * (pd_is_single(type) ? 2 : 1) / work.parts, 1);
    const int64_t widest = PD_TILE_VECTORS * lanes;
    const int64_t cached_columns =
        B_BLOCK_BYTES / (pd_max(depth_block, 32) * work.parts * work.bytes);
    const int64_t column_block =
        pd_even_block(pd_nest_size(&group[PD_COLUMNS]), cached_columns, widest);
    const int64_t row_block = pd_even_block(rows, ROW_BLOCK, PD_MAX_TILE_ROWS);
    // An odd number of cache lines between rows spreads them over the cache's sets.
    const int64_t line = PD_CACHE_LINE / work.bytes;
    const bool packs_a = group[PD_ROWS].count != 1 || group[PD_DEPTH].count != 1 ||
                         group[PD_DEPTH].loop[0].stride[PD_A] != 1 ||
                         pd_nest_size(&group[PD_COLUMNS]) > column_block;
    work.a_row = packs_a ? (pd_divide_up(depth_block, line) | 1) * line
                         : group[PD_ROWS].loop[0].stride[PD_A];
    const int64_t most_panels = column_block / lanes + 2;

    PD_AUTO(pd_scope) scope = {0};
    work.a_rows =
        pd_scope_array(&scope, 3 * row_block + 2 * depth_block + 2 * column_block, sizeof(int64_t));
    work.panels = pd_scope_array(&scope, most_panels, sizeof *work.panels);
    work.packed_a =
        pd_scope_array(&scope, packs_a ? row_block * work.a_row : 0, (size_t)work.bytes);
    work.packed_b = pd_scope_array(&scope, 2 * most_panels * lanes * depth_block * work.parts,
                                   (size_t)work.bytes);
    PD_TRY(scope.status);
    work.c_rows = work.a_rows + row_block;
    work.real_c_rows = work.c_rows + row_block;
    work.a_depth = work.real_c_rows + row_block;
    work.b_depth = work.a_depth + depth_block;
    work.b_columns = work.b_depth + depth_block;
    work.c_columns = work.b_columns + column_block;

    pd_cursor batch;
    pd_cursor_start(&batch, &group[PD_BATCH], 0);
    do {
        for (int64_t i = 0; i < rows; i += row_block) {
            work.first_row = i;
            work.rows = pd_min(row_block, rows - i);
            pd_nest_offsets(&group[PD_ROWS], PD_A, i, work.rows, work.a_rows);
            pd_nest_offsets(&group[PD_ROWS], PD_C, i, work.rows, work.c_rows);
            for (int64_t r = 0; r < work.rows; r++)
                work.real_c_rows[r] = work.c_rows[r] * work.parts;
            for (int64_t k = 0; k < depth; k += depth_block) {
                work.depth = pd_min(depth_block, depth - k);
                pd_nest_offsets(&group[PD_DEPTH], PD_A, k, work.depth, work.a_depth);
                pd_nest_offsets(&group[PD_DEPTH], PD_B, k, work.depth, work.b_depth);
                const pd_scattered a = {.data = pd_advance(type, product->a, batch.offset[PD_A]),
                                        .rows = work.rows,
                                        .columns = work.depth,
                                        .row_offset = work.a_rows,
                                        .column_offset = work.a_depth};
                work.a = packs_a ? work.packed_a
                                 : pd_advance(type, a.data, work.a_rows[0] + work.a_depth[0]);
                if (packs_a)
                    work.kernels->gather(&a, work.packed_a, work.a_row);
                sweep_columns(&work, column_block, pd_advance(type, product->b, batch.offset[PD_B]),
                              pd_advance(type, product->c, batch.offset[PD_C]),
                              product->accumulate || k > 0);
            }
        }
    } while (pd_cursor_next(&batch));
    return POLYAD_OK;
}
