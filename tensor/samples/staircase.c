#include "tensor/samples/staircase.h"

#include <string.h>

enum {
    UPPER_BLOCK_BYTES = 400 << 10
}; // stays in the second-level cache

// A sample in each row and a product of channels in each column.
typedef struct {
    void *data;
    int64_t stride;
} product_table;

static int64_t panel_width(const pd_staircase *stairs) {
    return PD_TILE_VECTORS * pd_kernels_for(stairs->type)->lanes;
}

// Lists the bands if there is room for them, and counts them either way.
static void list_bands(pd_staircase *stairs) {
    const pd_kernels *kernels = pd_kernels_for(stairs->type);
    const int64_t padded = pd_round_up(stairs->columns, kernels->lanes);
    stairs->band_count = stairs->sum_count = 0;
    for (int64_t block = 0; block < padded; block += stairs->column_block) {
        const int64_t end = pd_min(padded, block + stairs->column_block);
        for (int64_t row = 0; row < stairs->rows && stairs->first_column[row] < end;
             row += kernels->tile_rows) {
            const int64_t first =
                pd_max(block, stairs->first_column[row] / kernels->lanes * kernels->lanes);
            if (stairs->bands)
                stairs->bands[stairs->band_count] = (pd_band){.first_row = row,
                                                              .first_column = first,
                                                              .end_column = end,
                                                              .offset = stairs->sum_count};
            stairs->band_count++;
            stairs->sum_count += kernels->tile_rows * (end - first);
        }
    }
}

// Ordering by the largest index is the packed order read backwards, with the indices mirrored.
static void locate_rows(const pd_staircase *stairs) {
    const pd_packing *packing = &stairs->packing;
    const int lower = stairs->lower_order;
    const int order = lower + stairs->upper_order;
    const int64_t last = packing->dimension - 1;
    int64_t mirrored[POLYAD_MAX_ORDER] = {0};
    for (int64_t row = stairs->rows - 1; row >= 0; row--) {
        int64_t multiset[POLYAD_MAX_ORDER];
        for (int m = 0; m < order; m++)
            multiset[m] = m < lower ? last - mirrored[lower - 1 - m] : last;
        stairs->first_column[row] =
            pd_packing_start(packing, stairs->upper_order, last - mirrored[0]);
        stairs->position[row] =
            pd_packing_position(packing, order, multiset) - (stairs->columns - 1);
        pd_multiset_next(lower, packing->dimension, mirrored);
    }
}

polyad_status pd_staircase_plan(pd_scope *scope, polyad_type type, int order, int64_t channels,
                                int64_t block_rows, pd_staircase *stairs) {
    *stairs = (pd_staircase){.type = type,
                             .lower_order = order / 2,
                             .upper_order = order - order / 2,
                             .packing = pd_packing_new(scope, order, channels),
                             .block_rows = block_rows};
    stairs->rows = polyad_symmetric_size(stairs->lower_order, channels);
    stairs->columns = polyad_symmetric_size(stairs->upper_order, channels);
    stairs->first_column = pd_scope_array(scope, stairs->rows, sizeof(int64_t));
    stairs->position = pd_scope_array(scope, stairs->rows, sizeof(int64_t));
    PD_TRY(scope->status);
    const int64_t widest = panel_width(stairs);
    stairs->column_block = pd_even_block(pd_round_up(stairs->columns, widest),
                                         UPPER_BLOCK_BYTES / pd_bytes(type) / block_rows, widest);
    locate_rows(stairs);
    list_bands(stairs);
    stairs->bands = pd_scope_array(scope, stairs->band_count, sizeof *stairs->bands);
    PD_TRY(scope->status);
    list_bands(stairs);
    return POLYAD_OK;
}

static void *new_table(pd_scope *scope, const pd_staircase *stairs, int64_t columns) {
    return pd_scope_zeros(scope, stairs->block_rows * columns + PD_MAX_LANES,
                          (size_t)pd_bytes(stairs->type));
}

pd_staircase_lane pd_staircase_lane_new(pd_scope *scope, const pd_staircase *stairs) {
    pd_staircase_lane lane = {
        .sums = pd_scope_zeros(scope, stairs->sum_count, (size_t)pd_bytes(stairs->type))};
    if (stairs->lower_order > 1)
        lane.lower_panel = new_table(scope, stairs, PD_MAX_TILE_ROWS);
    if (stairs->upper_order > 1)
        lane.upper_panels = new_table(scope, stairs, stairs->column_block);
    for (int n = 2; n < stairs->upper_order; n++) {
        lane.upper_table[n] = new_table(scope, stairs, pd_packing_size(&stairs->packing, n));
        if (n < stairs->lower_order)
            lane.lower_table[n] = new_table(scope, stairs, pd_packing_size(&stairs->packing, n));
    }
    return lane;
}

// Writes the products number `first` to `end` of this order. Those that share their largest (for
// lower halves) or smallest index are that channel times a run of the products one order below.
static void write_products(const pd_staircase *stairs, const pd_block *block, bool is_upper,
                           int order, product_table below, int64_t first, int64_t end,
                           product_table to) {
    const pd_packing *packing = &stairs->packing;
    const polyad_type type = stairs->type;
    pd_strip strip = {.rows = block->rows, .row = {below.stride, block->stride, to.stride}};
    for (int64_t channel = 0, start = 0; start < end; channel++) {
        const int64_t length = is_upper ? pd_packing_tail(packing, order - 1, channel)
                                        : pd_packing_count(packing, order - 1, channel + 1);
        const int64_t from = pd_max(first, start);
        strip.count = pd_min(end, start + length) - from;
        if (strip.count > 0) {
            strip.a = pd_advance(type, below.data,
                                 (is_upper ? pd_packing_start(packing, order - 1, channel) : 0) +
                                     from - start);
            strip.b = pd_advance(type, block->data, channel);
            strip.c = pd_advance(type, to.data, from - first);
            pd_kernels_for(type)->scale_rows(&strip);
        }
        start += length;
    }
}

// The whole table one order below a half.
static product_table table_below(const pd_staircase *stairs, const pd_block *block, bool is_upper,
                                 void *const *tables) {
    product_table below = {.data = block->data, .stride = block->stride};
    for (int n = 2; n < (is_upper ? stairs->upper_order : stairs->lower_order); n++) {
        const product_table table = {.data = tables[n],
                                     .stride = pd_packing_size(&stairs->packing, n)};
        write_products(stairs, block, is_upper, n, below, 0, table.stride, table);
        below = table;
    }
    return below;
}

// Where the upper half in this column is read from. Single channels are read from the block.
static product_table upper_panel(const pd_staircase *stairs, const pd_block *block,
                                 const pd_staircase_lane *lane, int64_t column) {
    if (stairs->upper_order == 1)
        return (product_table){.data = pd_advance(stairs->type, block->data, column),
                               .stride = block->stride};
    const int64_t widest = panel_width(stairs);
    const int64_t within = column % stairs->column_block;
    const int64_t offset = within / widest * widest * stairs->block_rows + within % widest;
    return (product_table){.data = pd_advance(stairs->type, lane->upper_panels, offset),
                           .stride = widest};
}

polyad_status pd_staircase_add(const pd_staircase *stairs, const pd_block *block,
                               const pd_staircase_lane *lane) {
    const polyad_type type = stairs->type;
    const pd_kernels *kernels = pd_kernels_for(type);
    const int64_t widest = panel_width(stairs);
    const product_table below_lower = table_below(stairs, block, false, lane->lower_table);
    const product_table below_upper = table_below(stairs, block, true, lane->upper_table);
    int64_t sum_rows[PD_MAX_TILE_ROWS];
    int64_t cycles = 0;
    pd_tile tile = {.depth = block->rows,
                    .a_row = 1,
                    .c_rows = sum_rows,
                    .accumulate = true,
                    .prefetch = block->data};
    for (const pd_band *band = stairs->bands; band < stairs->bands + stairs->band_count; band++) {
        // The top band of a block of columns spans all of them.
        for (int64_t j = band->first_column;
             band->first_row == 0 && stairs->upper_order > 1 && j < band->end_column; j += widest)
            write_products(stairs, block, true, stairs->upper_order, below_upper, j,
                           pd_min(j + widest, stairs->columns),
                           upper_panel(stairs, block, lane, j));
        const int64_t height = pd_min(kernels->tile_rows, stairs->rows - band->first_row);
        product_table lower = {.data = pd_advance(type, block->data, band->first_row),
                               .stride = block->stride};
        if (stairs->lower_order > 1) {
            lower = (product_table){.data = lane->lower_panel, .stride = kernels->tile_rows};
            write_products(stairs, block, false, stairs->lower_order, below_lower, band->first_row,
                           band->first_row + height, lower);
        }
        tile.a = lower.data;
        tile.a_step = lower.stride;
        for (int64_t i = 0; i < height; i++)
            sum_rows[i] = band->offset + i * (band->end_column - band->first_column);
        for (int64_t j = band->first_column, width = 0; j < band->end_column; j += width) {
            const product_table upper = upper_panel(stairs, block, lane, j);
            width = pd_min(widest - j % widest, band->end_column - j);
            tile.b = upper.data;
            tile.b_step = upper.stride;
            tile.c = pd_advance(type, lane->sums, j - band->first_column);
            kernels->tile(&tile, height, width);
        }
        PD_TRY(
            pd_check_after((16 + block->rows) * (band->end_column - band->first_column), &cycles));
    }
    return POLYAD_OK;
}

polyad_status pd_staircase_flush(const pd_staircase *stairs, const pd_staircase_lane *lane,
                                 double *totals) {
    const int64_t tile_rows = pd_kernels_for(stairs->type)->tile_rows;
    int64_t cycles = 0;
    for (const pd_band *band = stairs->bands; band < stairs->bands + stairs->band_count; band++) {
        const int64_t end = pd_min(band->end_column, stairs->columns);
        for (int64_t i = 0; i < pd_min(tile_rows, stairs->rows - band->first_row); i++) {
            const int64_t row = band->first_row + i;
            const int64_t start =
                band->offset + i * (band->end_column - band->first_column) - band->first_column;
            for (int64_t j = pd_max(band->first_column, stairs->first_column[row]); j < end; j++)
                totals[stairs->position[row] + j] +=
                    creal(pd_get(stairs->type, lane->sums, start + j));
        }
        const int64_t count = tile_rows * (band->end_column - band->first_column);
        memset(pd_advance(stairs->type, lane->sums, band->offset), 0,
               (size_t)(count * pd_bytes(stairs->type)));
        PD_TRY(pd_check_after(8 * count, &cycles));
    }
    return POLYAD_OK;
}
