// The register tile under every matrix product and moment.
#pragma once

#include "tensor/kernels/vector.h"

INLINE vector load_tile_column(const real *row, int column, bool is_partial, lane_mask mask) {
    return is_partial ? load_part(row + column * LANES, mask) : load(row + column * LANES);
}

// The last three arguments are constants, so each shape compiles to its own loop.
INLINE void tile_of_shape(const pd_tile *job, lane_mask mask, int rows, int vectors, bool ragged) {
    const real *a = job->a;
    const real *b = job->b;
    const char *prefetch = job->prefetch;
    const int64_t a_row = job->a_row;
    vector sum[TILE_ROWS][PD_TILE_VECTORS];
    UNROLLED
    for (int i = 0; i < rows; i++) {
        UNROLLED
        for (int j = 0; j < vectors; j++) {
            sum[i][j] = (vector){0};
            __builtin_prefetch((real *)job->c + job->c_rows[i] + j * LANES, 1);
        }
    }
    for (int64_t k = job->depth; k > 0; k--) {
        vector right[PD_TILE_VECTORS];
        UNROLLED
        for (int j = 0; j < vectors; j++)
            right[j] = load_tile_column(b, j, ragged && j == vectors - 1, mask);
        UNROLLED
        for (int i = 0; i < rows; i++) {
            const real left = a[i * a_row];
            UNROLLED
            for (int j = 0; j < vectors; j++)
                sum[i][j] += left * right[j];
        }
        UNROLLED
        for (int j = 0; j < vectors; j++, prefetch += job->prefetch_step)
            __builtin_prefetch(prefetch, 0, 2);
        a += job->a_step;
        b += job->b_step;
    }
    real *const c = job->c;
    const int64_t *const c_rows = job->c_rows;
    const bool accumulate = job->accumulate;
    UNROLLED
    for (int i = 0; i < rows; i++) {
        real *row = c + c_rows[i];
        UNROLLED
        for (int j = 0; j < vectors; j++) {
            const bool is_partial = ragged && j == vectors - 1;
            if (accumulate)
                sum[i][j] += load_tile_column(row, j, is_partial, mask);
            if (is_partial)
                store_part(row + j * LANES, mask, sum[i][j]);
            else
                store(row + j * LANES, sum[i][j]);
        }
    }
}

INLINE void tile_of_width(const pd_tile *job, lane_mask mask, int64_t rows, int vectors,
                          bool ragged) {
    switch (rows) {
#if TILE_ROWS == 8
    case 8:
        tile_of_shape(job, mask, 8, vectors, ragged);
        break;
    case 7:
        tile_of_shape(job, mask, 7, vectors, ragged);
        break;
    case 6:
        tile_of_shape(job, mask, 6, vectors, ragged);
        break;
    case 5:
        tile_of_shape(job, mask, 5, vectors, ragged);
        break;
#endif
    case 4:
        tile_of_shape(job, mask, 4, vectors, ragged);
        break;
    case 3:
        tile_of_shape(job, mask, 3, vectors, ragged);
        break;
    case 2:
        tile_of_shape(job, mask, 2, vectors, ragged);
        break;
    default:
        tile_of_shape(job, mask, 1, vectors, ragged);
    }
}

INLINE void tile_of_edge(const pd_tile *job, int64_t rows, int64_t columns, bool ragged) {
    const lane_mask mask = first_lanes(columns % LANES);
    if (columns > 2 * LANES)
        tile_of_width(job, mask, rows, 3, ragged);
    else if (columns > LANES)
        tile_of_width(job, mask, rows, 2, ragged);
    else
        tile_of_width(job, mask, rows, 1, ragged);
}

static void tile(const pd_tile *job, int64_t rows, int64_t columns) {
    if (columns % LANES)
        tile_of_edge(job, rows, columns, true);
    else
        tile_of_edge(job, rows, columns, false);
}
