#include "tensor/engine/product_blocks.h"

enum {
    DEPTH_BYTES = 2 << 10,     // a tile's rows of a stay in the first-level cache
    B_BLOCK_BYTES = 400 << 10, // a block of b in the second
    ROW_BLOCK = 2048,          // and a block of a in the third
    // With so few rows or columns, the tiles do not last long enough to hide reading from memory
    // afterwards. They fetch the next block meanwhile, which leaves room for smaller blocks only.
    FEW = 256,
    CROSSED_BYTES = 128 // the shortest run of b worth reading
};

// Whether b runs faster along the group's second loop than along any other. Columns stay whole
// where so many rows use them that the order of c matters more.
static bool is_crossed(const pd_product *product, int group) {
    const pd_nest *nest = &product->group[group];
    const pd_nest *other = &product->group[group == PD_DEPTH ? PD_COLUMNS : PD_DEPTH];
    const int64_t rows = pd_nest_size(&product->group[PD_ROWS]);
    if (pd_nest_fastest(nest, PD_B, 0) != 1 ||
        (group == PD_COLUMNS && rows > pd_max(FEW, 16 * pd_nest_size(other))))
        return false;
    const int rival = pd_nest_fastest(other, PD_B, 0);
    return rival < 0 ||
           pd_abs(nest->loop[1].stride[PD_B]) < pd_abs(other->loop[rival].stride[PD_B]);
}

static void split_group(const pd_product *product, int group, pd_nest *crossed, pd_nest *rest) {
    const pd_nest *nest = &product->group[group];
    const int apart = is_crossed(product, group) ? 1 : -1;
    crossed->count = rest->count = 0;
    for (int i = 0; i < nest->count; i++)
        pd_nest_add(i == apart ? crossed : rest, nest->loop[i]);
}

static void size_blocks(pd_blocking *plan) {
    const polyad_type type = plan->product->type;
    const int64_t bytes = pd_bytes(type);
    const int64_t lanes = pd_kernels_for(type)->lanes;
    const int64_t widest = PD_TILE_VECTORS * lanes;
    const int64_t *extent = plan->extent;
    int64_t *block = plan->block;
    const int64_t rows = extent[PD_BLOCK_ROWS];
    const int64_t columns = extent[PD_BLOCK_COLUMNS] * extent[PD_CROSSED_COLUMNS];
    const int64_t total_depth = extent[PD_BLOCK_DEPTH] * extent[PD_CROSSED_DEPTH];
    plan->fetches_ahead = pd_min(rows, columns) <= FEW &&
                          pd_max(rows, columns) * total_depth * bytes > PD_CACHED_BYTES;

    const bool both_stream =
        plan->fetches_ahead && pd_max(rows, columns) <= FEW && pd_min(rows, columns) > FEW / 4;
    const int64_t most_depth = DEPTH_BYTES / bytes / (both_stream ? 2 : 1);
    block[PD_CROSSED_DEPTH] = pd_even_block(
        extent[PD_CROSSED_DEPTH],
        pd_max(pd_min(PD_MAX_LANES, CROSSED_BYTES / bytes), most_depth / extent[PD_BLOCK_DEPTH]),
        lanes);
    block[PD_BLOCK_DEPTH] =
        pd_even_block(extent[PD_BLOCK_DEPTH], pd_max(1, most_depth / block[PD_CROSSED_DEPTH]), 1);
    const int64_t depth = block[PD_BLOCK_DEPTH] * block[PD_CROSSED_DEPTH];

    const int64_t room =
        (plan->fetches_ahead || depth < 32 ? B_BLOCK_BYTES / 3 : B_BLOCK_BYTES) / (depth * bytes);
    block[PD_CROSSED_COLUMNS] = pd_even_block(
        extent[PD_CROSSED_COLUMNS], pd_max(3 * CROSSED_BYTES / 2 / bytes, room / widest), lanes);
    block[PD_BLOCK_COLUMNS] =
        pd_even_block(extent[PD_BLOCK_COLUMNS],
                      pd_max(1, room / block[PD_CROSSED_COLUMNS] / widest) * widest, widest);
    block[PD_BLOCK_ROWS] = pd_even_block(
        rows, plan->fetches_ahead && rows > columns ? FEW / 2 : ROW_BLOCK, PD_MAX_TILE_ROWS);
}

static void take_share(pd_fraction share, int side, pd_blocking *plan) {
    if (share.count == 1)
        return;
    plan->origin[side] = pd_piece_start(plan->extent[side], share.count, share.index);
    plan->extent[side] =
        pd_piece_start(plan->extent[side], share.count, share.index + 1) - plan->origin[side];
}

bool pd_blocking_plan(const pd_product *product, pd_blocking *plan) {
    pd_nest *side = plan->side;
    plan->product = product;
    split_group(product, PD_COLUMNS, &side[PD_CROSSED_COLUMNS], &side[PD_BLOCK_COLUMNS]);
    split_group(product, PD_DEPTH, &side[PD_CROSSED_DEPTH], &side[PD_BLOCK_DEPTH]);
    side[PD_BLOCK_ROWS].count = 0;
    pd_nest_append(&side[PD_BLOCK_ROWS], &product->group[PD_ROWS], 0);
    plan->crossed = pd_nest_loop(
        &side[side[PD_CROSSED_DEPTH].count ? PD_CROSSED_DEPTH : PD_CROSSED_COLUMNS], 0);
    for (int s = 0; s < PD_SIDES; s++) {
        plan->origin[s] = 0;
        plan->extent[s] = pd_nest_size(&side[s]);
    }
    take_share(product->share[PD_ROWS], PD_BLOCK_ROWS, plan);
    take_share(product->share[PD_COLUMNS], PD_BLOCK_COLUMNS, plan);
    if (plan->extent[PD_BLOCK_ROWS] == 0 || plan->extent[PD_BLOCK_COLUMNS] == 0)
        return false;
    size_blocks(plan);
    // Only the crossed sides move the operands' origins; the others are in the tables.
    for (int s = 0; s < PD_SIDES; s++)
        plan->blocks.loop[s] = pd_loop_of_blocks(s == PD_CROSSED_COLUMNS || s == PD_CROSSED_DEPTH
                                                     ? pd_nest_loop(&side[s], 0)
                                                     : (pd_loop){.extent = plan->extent[s]},
                                                 plan->block[s]);
    plan->blocks.count = PD_SIDES;
    pd_nest_append(&plan->blocks, &product->group[PD_BATCH], 0);
    return true;
}

void pd_block_start(const pd_blocking *plan, pd_scope *scope, pd_block *block) {
    const int64_t *size = plan->block;
    const int64_t rows = size[PD_BLOCK_ROWS];
    const int64_t columns = size[PD_BLOCK_COLUMNS] + PD_MAX_LANES;
    const int64_t b_rows = size[PD_BLOCK_DEPTH] * size[PD_CROSSED_DEPTH] * size[PD_CROSSED_COLUMNS];
    *block = (pd_block){0};
    block->a_rows = pd_scope_array(scope, 2 * rows + 2 * columns + 3 * b_rows, sizeof(int64_t));
    if (!block->a_rows)
        return;
    block->c_rows = block->a_rows + rows;
    block->b_columns = block->c_rows + rows;
    block->c_columns = block->b_columns + columns;
    block->a_depth = block->c_columns + columns;
    block->b_rows = block->a_depth + b_rows;
    block->b_places = block->b_rows + b_rows;
}

static void locate_depth(const pd_blocking *plan, pd_block *block) {
    const int64_t first = block->first[PD_BLOCK_DEPTH];
    const int64_t depth = block->count[PD_BLOCK_DEPTH];
    const int64_t crossed = block->count[PD_CROSSED_DEPTH] * block->count[PD_CROSSED_COLUMNS];
    pd_nest_offsets(&plan->side[PD_BLOCK_DEPTH], PD_A, first, depth, block->a_depth);
    pd_nest_offsets(&plan->side[PD_BLOCK_DEPTH], PD_B, first, depth, block->b_rows);
    for (int64_t x = 1; x < block->count[PD_CROSSED_DEPTH]; x++)
        for (int64_t k = 0; k < depth; k++)
            block->a_depth[x * depth + k] = block->a_depth[k] + x * plan->crossed.stride[PD_A];
    for (int64_t k = depth - 1; crossed > 1 && k >= 0; k--) {
        const int64_t start = block->b_rows[k];
        for (int64_t x = 0; x < crossed; x++) {
            block->b_rows[k * crossed + x] = start + x * plan->crossed.stride[PD_B];
            block->b_places[k * crossed + x] = x * depth + k;
        }
    }
    block->a.columns = depth * block->count[PD_CROSSED_DEPTH];
    block->a.column_offset = block->a_depth;
    block->b.rows = depth * crossed;
    block->b.row_offset = block->b_rows;
    block->b.row_place = crossed > 1 ? block->b_places : NULL;
}

static void locate_columns(const pd_blocking *plan, pd_block *block) {
    const int64_t first = plan->origin[PD_BLOCK_COLUMNS] + block->first[PD_BLOCK_COLUMNS];
    const int64_t count = block->count[PD_BLOCK_COLUMNS];
    pd_nest_offsets(&plan->side[PD_BLOCK_COLUMNS], PD_B, first, count, block->b_columns);
    pd_nest_offsets(&plan->side[PD_BLOCK_COLUMNS], PD_C, first, count, block->c_columns);
    for (int64_t j = 0; j < PD_MAX_LANES; j++) // so that whole vectors can be gathered
        block->b_columns[count + j] = block->b_columns[count - 1];
    block->b.columns = count;
    block->b.column_offset = block->b_columns;
}

static void locate_rows(const pd_blocking *plan, pd_block *block) {
    const int64_t first = plan->origin[PD_BLOCK_ROWS] + block->first[PD_BLOCK_ROWS];
    const int64_t count = block->count[PD_BLOCK_ROWS];
    pd_nest_offsets(&plan->side[PD_BLOCK_ROWS], PD_A, first, count, block->a_rows);
    pd_nest_offsets(&plan->side[PD_BLOCK_ROWS], PD_C, first, count, block->c_rows);
    block->a.rows = count;
    block->a.row_offset = block->a_rows;
}

void pd_block_move(const pd_blocking *plan, const pd_cursor *at, pd_block *block) {
    bool changes[PD_SIDES];
    for (int s = 0; s < PD_SIDES; s++) {
        const int64_t first = at->index[s] * plan->block[s];
        const int64_t count = pd_min(plan->block[s], plan->extent[s] - first);
        const bool is_crossed = s == PD_CROSSED_COLUMNS || s == PD_CROSSED_DEPTH;
        changes[s] = count != block->count[s] || (first != block->first[s] && !is_crossed);
        block->first[s] = first;
        block->count[s] = count;
    }
    if (changes[PD_BLOCK_DEPTH] || changes[PD_CROSSED_DEPTH] || changes[PD_CROSSED_COLUMNS])
        locate_depth(plan, block);
    if (changes[PD_BLOCK_COLUMNS])
        locate_columns(plan, block);
    if (changes[PD_BLOCK_ROWS])
        locate_rows(plan, block);
    const pd_product *product = plan->product;
    block->a.data = pd_advance(product->type, product->a, at->offset[PD_A]);
    block->b.data = pd_advance(product->type, product->b, at->offset[PD_B]);
    block->c = pd_advance(product->type, product->c, at->offset[PD_C]);
}

static int64_t first_step(const int64_t *offsets, int64_t count) {
    return count > 2   ? pd_min(pd_abs(offsets[1] - offsets[0]), pd_abs(offsets[2] - offsets[1]))
           : count > 1 ? pd_abs(offsets[1] - offsets[0])
                       : INT64_MAX;
}

const void **pd_list_lines(polyad_type type, const pd_scattered *matrix, const void **lines,
                           const void **end) {
    const int64_t bytes = pd_bytes(type);
    const int64_t line = PD_CACHE_LINE / bytes;
    const bool along_rows = first_step(matrix->column_offset, matrix->columns) <=
                            first_step(matrix->row_offset, matrix->rows);
    const int64_t *along = along_rows ? matrix->column_offset : matrix->row_offset;
    const int64_t *across = along_rows ? matrix->row_offset : matrix->column_offset;
    const int64_t length = along_rows ? matrix->columns : matrix->rows;
    const int64_t repeats = along_rows ? matrix->rows : matrix->columns;
    // An entry is listed if the next one is more than a line past the last that was.
    const char *start = (const char *)matrix->data + across[0] * bytes;
    int64_t count = 0;
    for (int64_t t = 0, listed = 0; t < length && lines + count < end; t++) {
        if (t > 0 && t < length - 1 && (uint64_t)(along[t + 1] - listed) <= (uint64_t)line)
            continue;
        listed = along[t];
        lines[count++] = start + listed * bytes;
        if (t + line < length && along[t + line] == listed + line)
            t += line - 1;
    }
    const void **next = lines + count;
    for (int64_t r = 1; r < repeats && next + count <= end; r++, next += count) {
        const int64_t shift = (across[r] - across[0]) * bytes;
        for (int64_t i = 0; i < count; i++)
            next[i] = (const char *)lines[i] + shift;
    }
    return next;
}
