// Products whose operands are packed in cache blocks, through tables of offsets: the scheme of
// Goto and van de Geijn (2008), with the scattered blocks of Matthews (2018).
#include "tensor/engine/product_blocks.h"

enum {
    PACKED_TOGETHER = 16 // rows of b read side by side
};

typedef struct {
    pd_blocking plan;
    const pd_kernels *kernels;
    int64_t bytes;
    bool packs_a, follows_runs;
    char *packed_a, *packed_b;
    int64_t a_row; // entries between the rows of a, packed or not
    pd_panel *panels;
    int64_t panel_count;
    pd_piece *pieces;
    const void **lines, **lines_end; // of the next block
    int64_t most_lines;
} workspace;

static int64_t adjacent_count(const int64_t *offset, int64_t count) {
    int64_t length = 1;
    while (length < count && offset[length] == offset[0] + length)
        length++;
    return length;
}

// Cuts each vector of a panel where its entries part in c.
static pd_piece *cut_pieces(const int64_t *offset, int64_t width, int64_t lanes, pd_piece *piece) {
    for (int64_t start = 0; start < width; start += lanes) {
        const int64_t end = pd_min(width, start + lanes);
        for (int64_t j = start, run = 0; j < end; j += run) {
            run = adjacent_count(offset + j, end - j);
            *piece++ = (pd_piece){.offset = offset[j],
                                  .first = (int16_t)(j - start),
                                  .count = (int16_t)run,
                                  .ends_vector = j + run == end};
        }
    }
    return piece;
}

static void cut_panels(workspace *work, const pd_block *block) {
    const int64_t lanes = work->kernels->lanes;
    const int64_t widest = PD_TILE_VECTORS * lanes;
    char *packed = work->packed_b;
    pd_piece *piece = work->pieces;
    work->panel_count = 0;
    for (int64_t first = 0, width = 0; first < block->b.columns; first += width) {
        const int64_t remaining = block->b.columns - first;
        width =
            pd_tile_width(work->follows_runs ? adjacent_count(block->c_columns + first,
                                                              pd_min(remaining, widest + lanes + 1))
                                             : remaining,
                          lanes);
        const int64_t padded = pd_round_up(width, lanes);
        const pd_piece *pieces = piece;
        piece = cut_pieces(block->c_columns + first, width, lanes, piece);
        work->panels[work->panel_count++] = (pd_panel){.first = first,
                                                       .width = width,
                                                       .vectors = padded / lanes,
                                                       .packed = packed,
                                                       .pieces = pieces,
                                                       .pieces_end = piece};
        packed += padded * block->b.rows * work->bytes;
    }
}

static void pack_b(const workspace *work, const pd_block *block) {
    const bool has_runs = pd_nest_loop(&work->plan.side[PD_BLOCK_COLUMNS], 0).stride[PD_B] == 1;
    const int64_t together = has_runs && !block->b.row_place ? PACKED_TOGETHER : block->b.rows;
    pd_scattered from = block->b;
    for (int64_t k = 0; k < block->b.rows; k += together) {
        from.rows = pd_min(together, block->b.rows - k);
        from.row_offset = block->b.row_offset + k;
        for (const pd_panel *panel = work->panels; panel < work->panels + work->panel_count;
             panel++) {
            const int64_t padded = panel->vectors * work->kernels->lanes;
            from.columns = has_runs ? panel->width : padded;
            from.column_offset = block->b.column_offset + panel->first;
            work->kernels->gather(&from, panel->packed + k * padded * work->bytes, padded);
        }
    }
}

// The panels that meet these rows within the triangle.
static void choose_panels(const workspace *work, const pd_block *block, int64_t row, int64_t height,
                          pd_tile_band *band) {
    const int triangle = work->plan.product->triangle;
    const int64_t diagonal = block->first[PD_BLOCK_ROWS] + row - block->first[PD_BLOCK_COLUMNS];
    const pd_panel *first = work->panels;
    const pd_panel *end = first + work->panel_count;
    while (triangle > 0 && first < end && end[-1].first >= diagonal + height)
        end--;
    while (triangle < 0 && first < end && first->first + first->width <= diagonal)
        first++;
    band->panels = first;
    band->panels_end = end;
}

// The tiles share the listed lines evenly, and fetch them meanwhile.
static void multiply(const workspace *work, const pd_block *block) {
    const pd_product *product = work->plan.product;
    const int64_t rows = block->a.rows;
    const int64_t depth = block->a.columns;
    const int64_t tile_rows = work->kernels->tile_rows;
    const int64_t bands = pd_divide_up(rows, tile_rows);
    const int64_t tiles = pd_max(1, block->count[PD_CROSSED_COLUMNS] * bands * work->panel_count);
    const int64_t share =
        PD_LINES_PER_STEP *
        pd_min(depth, pd_divide_up(work->lines_end - work->lines, tiles * PD_LINES_PER_STEP));
    const char *a = work->packs_a ? work->packed_a
                                  : pd_advance(product->type, block->a.data,
                                               block->a_rows[0] + block->a_depth[0]);
    pd_tile_band job = {.tile = {.depth = depth,
                                 .a_row = work->a_row,
                                 .accumulate = product->accumulate ||
                                               block->first[PD_BLOCK_DEPTH] > 0 ||
                                               block->first[PD_CROSSED_DEPTH] > 0,
                                 .conjugate_a = product->conjugate_a,
                                 .conjugate_b = product->conjugate_b},
                        .lines = work->lines,
                        .lines_end = work->lines_end,
                        .share = share};
    const bool has_short_tiles = bands > 8 && depth < 64;
    const int64_t shortest = rows / bands;
    const int64_t taller = rows % bands;
    for (int64_t x = 0; x < block->count[PD_CROSSED_COLUMNS]; x++) {
        job.first_row = x * depth;
        job.tile.c = (char *)block->c + x * work->plan.crossed.stride[PD_C] * work->bytes;
        for (int64_t band = 0, i = 0, height = 0; band < bands; band++, i += height) {
            height = shortest + (band < taller);
            job.tile.a = a + i * work->a_row * work->bytes;
            job.tile.c_rows = block->c_rows + i;
            // A short tile ends before its own entries of c could come from memory.
            if (x + 1 < block->count[PD_CROSSED_COLUMNS])
                job.c_ahead = work->plan.crossed.stride[PD_C];
            else
                job.c_ahead = has_short_tiles && band + 1 < bands
                                  ? block->c_rows[i + height] - block->c_rows[i]
                                  : 0;
            choose_panels(work, block, i, height, &job);
            work->kernels->band(&job, height);
        }
    }
}

static bool starts_a(const pd_block *block) {
    return block->first[PD_CROSSED_COLUMNS] == 0 && block->first[PD_BLOCK_COLUMNS] == 0;
}

static void list_lines(workspace *work, const pd_block *next) {
    const polyad_type type = work->plan.product->type;
    const void **end = work->lines + work->most_lines;
    if (starts_a(next))
        work->lines_end = pd_list_lines(type, &next->a, work->lines_end, end);
    work->lines_end = pd_list_lines(type, &next->b, work->lines_end, end);
    work->lines_end -= (work->lines_end - work->lines) % PD_LINES_PER_STEP;
}

static void prepare(workspace *work, pd_scope *scope) {
    const pd_blocking *plan = &work->plan;
    const pd_nest *group = plan->product->group;
    const int64_t *size = plan->block;
    const int64_t lanes = work->kernels->lanes;
    const int64_t line = PD_CACHE_LINE / work->bytes;
    const int64_t depth = size[PD_BLOCK_DEPTH] * size[PD_CROSSED_DEPTH];
    const int64_t columns = size[PD_BLOCK_COLUMNS];
    work->packs_a = group[PD_ROWS].count != 1 || group[PD_DEPTH].count != 1 ||
                    group[PD_DEPTH].loop[0].stride[PD_A] != 1 ||
                    pd_nest_size(&group[PD_COLUMNS]) > columns;
    // An odd number of cache lines between rows spreads them over the cache's sets.
    work->a_row = work->packs_a ? (pd_divide_up(depth, line) | 1) * line
                                : group[PD_ROWS].loop[0].stride[PD_A];
    // Panels end where c's runs do if the empty lanes cost less than storing vectors in pieces.
    const pd_loop inner = pd_nest_loop(&group[PD_COLUMNS], 0);
    work->follows_runs = inner.stride[PD_C] == 1 && inner.extent > lanes &&
                         (pd_round_up(inner.extent, lanes) - inner.extent) * depth <= 4 * lanes;
    const int64_t most_panels = columns / lanes + 2;
    const int64_t b_rows = depth * size[PD_CROSSED_COLUMNS];
    work->most_lines =
        plan->fetches_ahead ? 2 * (size[PD_BLOCK_ROWS] * depth + b_rows * columns) / line : 0;
    work->panels = pd_scope_array(scope, most_panels, sizeof *work->panels);
    work->pieces = pd_scope_array(scope, columns, sizeof *work->pieces);
    work->lines = pd_scope_array(scope, work->most_lines, sizeof *work->lines);
    work->packed_a = pd_scope_array(scope, work->packs_a ? size[PD_BLOCK_ROWS] * work->a_row : 0,
                                    (size_t)work->bytes);
    work->packed_b = pd_scope_array(
        scope, (work->follows_runs ? 2 : 1) * most_panels * lanes * b_rows, (size_t)work->bytes);
}

polyad_status pd_product_by_packing(const pd_product *product) {
    workspace work;
    work.kernels = pd_kernels_for(product->type);
    work.bytes = pd_bytes(product->type);
    if (!pd_blocking_plan(product, &work.plan))
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    pd_block blocks[2];
    prepare(&work, &scope);
    pd_block_start(&work.plan, &scope, &blocks[0]);
    pd_block_start(&work.plan, &scope, &blocks[1]);
    PD_TRY(scope.status);
    pd_cursor at;
    pd_cursor_start(&at, &work.plan.blocks, 0);
    pd_block_move(&work.plan, &at, &blocks[0]);
    for (int now = 0, goes_on = true; goes_on; now = !now) {
        const pd_block *block = &blocks[now];
        if (starts_a(block) && work.packs_a)
            work.kernels->gather(&block->a, work.packed_a, work.a_row);
        cut_panels(&work, block);
        pack_b(&work, block);
        work.lines_end = work.lines;
        goes_on = pd_cursor_next(&at);
        if (goes_on)
            pd_block_move(&work.plan, &at, &blocks[!now]);
        if (goes_on && work.plan.fetches_ahead)
            list_lines(&work, &blocks[!now]);
        multiply(&work, block);
    }
    return POLYAD_OK;
}
