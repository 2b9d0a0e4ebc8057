// The register tile under every matrix product and moment. A complex row of a counts as two real
// ones, its parts, whose sums are joined at the end.
#pragma once

#include "tensor/kernels/vector.h"

#define TILE_HEIGHT (TILE_ROWS / PD_PARTS)

// Each shape compiles to its own loop, since `rows` and `vectors` are constants.
typedef struct {
    vector sum[TILE_ROWS][PD_TILE_VECTORS];
} tile_sums;

INLINE void clear_sums(tile_sums *tile, int rows, int vectors) {
    UNROLLED
    for (int i = 0; i < rows * PD_PARTS; i++) {
        UNROLLED
        for (int j = 0; j < vectors; j++)
            tile->sum[i][j] = (vector){0};
    }
}

INLINE void add_products(tile_sums *tile, int rows, int vectors, const entry *a, int64_t a_row,
                         const vector *right) {
    UNROLLED
    for (int i = 0; i < rows * PD_PARTS; i++) {
        const real left = ((const real *)(a + i / PD_PARTS * a_row))[i % PD_PARTS];
        UNROLLED
        for (int j = 0; j < vectors; j++)
            tile->sum[i][j] += left * right[j];
    }
}

// a b = (Re a) b + i (Im a) b
INLINE void join_parts(tile_sums *tile, int rows, int vectors, const pd_tile *job) {
#if PD_PARTS == 2
    const vector conjugating = {EACH_LANE(ALTERNATING_SIGN)};
    const vector of_b = job->conjugate_b ? conjugating : (vector){0} + 1;
    const vector turning =
        job->conjugate_a == job->conjugate_b ? -conjugating * of_b : conjugating * of_b;
    UNROLLED
    for (int64_t i = 0; i < rows; i++) {
        UNROLLED
        for (int j = 0; j < vectors; j++) {
            const vector imaginary = tile->sum[2 * i + 1][j];
            tile->sum[i][j] =
                tile->sum[2 * i][j] * of_b + SHUFFLE(imaginary, imaginary, OTHER_PART) * turning;
        }
    }
#else
    (void)tile;
    (void)rows;
    (void)vectors;
    (void)job;
#endif
}

INLINE vector load_tile_column(const entry *row, int column, bool is_partial, lane_mask mask) {
    return is_partial ? load_part(row + column * LANES, mask) : load(row + column * LANES);
}

INLINE void plain_tile(const pd_tile *job, lane_mask mask, int rows, int vectors, bool ragged) {
    const entry *a = job->a;
    const entry *b = job->b;
    const char *prefetch = job->prefetch;
    const int64_t a_row = job->a_row;
    tile_sums tile;
    clear_sums(&tile, rows, vectors);
    UNROLLED
    for (int i = 0; i < rows; i++) {
        UNROLLED
        for (int j = 0; j < vectors; j++)
            __builtin_prefetch((entry *)job->c + job->c_rows[i] + j * LANES, 1);
    }
    for (int64_t k = job->depth; k > 0; k--) {
        vector right[PD_TILE_VECTORS];
        UNROLLED
        for (int j = 0; j < vectors; j++)
            right[j] = load_tile_column(b, j, ragged && j == vectors - 1, mask);
        add_products(&tile, rows, vectors, a, a_row, right);
        UNROLLED
        for (int j = 0; j < vectors; j++, prefetch += job->prefetch_step)
            __builtin_prefetch(prefetch, 0, 2);
        a += job->a_step;
        b += job->b_step;
    }
    join_parts(&tile, rows, vectors, job);
    entry *const c = job->c;
    const int64_t *const c_rows = job->c_rows;
    const bool accumulate = job->accumulate;
    UNROLLED
    for (int i = 0; i < rows; i++) {
        entry *row = c + c_rows[i];
        UNROLLED
        for (int j = 0; j < vectors; j++) {
            const bool is_partial = ragged && j == vectors - 1;
            if (accumulate)
                tile.sum[i][j] += load_tile_column(row, j, is_partial, mask);
            if (is_partial)
                store_part(row + j * LANES, mask, tile.sum[i][j]);
            else
                store(row + j * LANES, tile.sum[i][j]);
        }
    }
}

// Calls f with the number of rows as a constant.
#define WITH_ROWS(rows, f, ...)                                                                    \
    switch (rows) {                                                                                \
        ROWS_CASE(8, f, __VA_ARGS__);                                                              \
        ROWS_CASE(7, f, __VA_ARGS__);                                                              \
        ROWS_CASE(6, f, __VA_ARGS__);                                                              \
        ROWS_CASE(5, f, __VA_ARGS__);                                                              \
        ROWS_CASE(4, f, __VA_ARGS__);                                                              \
        ROWS_CASE(3, f, __VA_ARGS__);                                                              \
        ROWS_CASE(2, f, __VA_ARGS__);                                                              \
    default:                                                                                       \
        f(1, __VA_ARGS__);                                                                         \
    }
#define ROWS_CASE(count, f, ...)                                                                   \
    case count:                                                                                    \
        if ((count) <= TILE_HEIGHT)                                                                \
            f(count, __VA_ARGS__);                                                                 \
        break

INLINE void tile_of_edge(int rows, const pd_tile *job, int64_t columns, bool ragged) {
    const lane_mask mask = first_lanes(columns % LANES);
    if (columns > 2 * LANES)
        plain_tile(job, mask, rows, 3, ragged);
    else if (columns > LANES)
        plain_tile(job, mask, rows, 2, ragged);
    else
        plain_tile(job, mask, rows, 1, ragged);
}

static void tile(const pd_tile *job, int64_t rows, int64_t columns) {
    if (columns % LANES) {
        WITH_ROWS(rows, tile_of_edge, job, columns, true)
    } else {
        WITH_ROWS(rows, tile_of_edge, job, columns, false)
    }
}
