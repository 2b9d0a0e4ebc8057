// Tiles of packed operands, whose columns may lie anywhere in c. A vector that spans several runs
// of c is stored in pieces, so no lane is left empty however short the runs are.
#pragma once

#include "tensor/kernels/tile.h"

INLINE void store_piece(const tile_sums *tile, int rows, int column, entry *const *c,
                        pd_piece piece, bool accumulate) {
    if (piece.count == LANES) {
        UNROLLED
        for (int i = 0; i < rows; i++)
            store(c[i] + piece.offset, accumulate ? tile->sum[i][column] + load(c[i] + piece.offset)
                                                  : tile->sum[i][column]);
        return;
    }
    UNROLLED
    for (int i = 0; i < rows; i++)
        store_lanes(c[i] + piece.offset, piece.first, piece.count, tile->sum[i][column],
                    accumulate);
}

INLINE void add_packed_step(tile_sums *tile, int rows, int vectors, const entry *a, int64_t a_row,
                            const entry *b) {
    vector right[PD_TILE_VECTORS];
    UNROLLED
    for (int j = 0; j < vectors; j++)
        right[j] = load(b + j * LANES);
    add_products(tile, rows, vectors, a, a_row, right);
}

INLINE void tile_of_panel(pd_tile_band *job, const pd_panel *panel, entry *const *c, int rows,
                          int vectors) {
    const pd_piece *piece = panel->pieces;
    for (const pd_piece *each = piece; each < panel->pieces_end; each++) {
        const int64_t last = job->c_ahead + each->offset + each->count - 1;
        UNROLLED
        for (int i = 0; i < rows; i++)
            __builtin_prefetch(c[i] + last, 1);
    }
    const entry *a = job->tile.a;
    const entry *b = (const entry *)panel->packed + job->first_row * vectors * LANES;
    const entry *const end = a + job->tile.depth;
    const int64_t a_row = job->tile.a_row;
    const void *const *line = job->lines;
    const void *const *const last_line = line + pd_min(job->share, job->lines_end - line);
    job->lines = last_line;
    tile_sums tile;
    clear_sums(&tile, rows, vectors);
    for (; line < last_line; a++, b += vectors * LANES) {
        add_packed_step(&tile, rows, vectors, a, a_row, b);
        UNROLLED
        for (int i = 0; i < PD_LINES_PER_STEP; i++)
            __builtin_prefetch(*line++, 0, 2);
    }
    for (; a < end; a++, b += vectors * LANES)
        add_packed_step(&tile, rows, vectors, a, a_row, b);
    join_parts(&tile, rows, vectors, &job->tile);
    const bool accumulate = job->tile.accumulate;
    UNROLLED
    for (int j = 0; j < vectors; j++) {
        do {
            if (accumulate)
                store_piece(&tile, rows, j, c, *piece, true);
            else
                store_piece(&tile, rows, j, c, *piece, false);
        } while (!piece++->ends_vector);
    }
}

INLINE void band_of_height(int rows, pd_tile_band *job) {
    entry *c[TILE_HEIGHT];
    UNROLLED
    for (int i = 0; i < rows; i++)
        c[i] = (entry *)job->tile.c + job->tile.c_rows[i];
    for (const pd_panel *panel = job->panels; panel < job->panels_end; panel++) {
        if (panel->vectors == 3)
            tile_of_panel(job, panel, c, rows, 3);
        else if (panel->vectors == 2)
            tile_of_panel(job, panel, c, rows, 2);
        else
            tile_of_panel(job, panel, c, rows, 1);
    }
}

static void band(pd_tile_band *job, int64_t rows) {
    WITH_ROWS(rows, band_of_height, job)
}
