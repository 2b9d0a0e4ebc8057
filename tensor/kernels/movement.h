// Moving a scattered matrix to and from a row-major buffer.
#pragma once

#include "tensor/kernels/vector.h"

// Shorter runs of adjacent entries move faster one entry at a time.
enum {
    SHORTEST_RUN = 3,
    LONG_STEP = 16,
    STRIP = PD_TILE_VECTORS * LANES // columns that are transposed side by side
};

// How many offsets from `first` on are adjacent in memory.
INLINE int64_t run_length(const int64_t *offset, int64_t first, int64_t count) {
    int64_t end = first + 1;
    for (; end + LONG_STEP <= count; end += LONG_STEP) {
        int64_t gaps = 0;
        for (int64_t i = end; i < end + LONG_STEP; i++)
            gaps |= offset[i] - offset[i - 1] - 1;
        if (gaps)
            break;
    }
    while (end < count && offset[end] == offset[end - 1] + 1)
        end++;
    return end - first;
}

// The first run may have been cut short, so the second counts too.
INLINE bool has_runs(const int64_t *offset, int64_t count) {
    const int64_t sample = pd_min(count, 2L * SHORTEST_RUN);
    const int64_t first = run_length(offset, 0, sample);
    return first >= SHORTEST_RUN ||
           (first < sample && run_length(offset, first, sample) >= SHORTEST_RUN);
}

INLINE void copy_run(const entry *from, entry *to, int64_t count) {
    int64_t j = 0;
    for (; j + LANES <= count; j += LANES)
        store(to + j, load(from + j));
    if (j < count) {
        const lane_mask mask = first_lanes(count - j);
        store_part(to + j, mask, load_part(from + j, mask));
    }
}

// Shuffles are cheapest within groups of 16 bytes, or of whole groups.
#define GROUP_REALS (16L / PD_REAL_BYTES)
#define GROUP_ENTRIES (GROUP_REALS / PD_PARTS)

// Interleaves the entries of the low or high halves of each group of two vectors.
#define ZIP_LOW(lane)                                                                              \
    ((lane) / PD_PARTS % 2 * REAL_LANES + (lane) / GROUP_REALS * GROUP_REALS +                     \
     (lane) % GROUP_REALS / PD_PARTS / 2 * PD_PARTS + (lane) % PD_PARTS)
#define ZIP_HIGH(lane) (ZIP_LOW(lane) + GROUP_REALS / 2)
// The even or odd groups of one vector, then those of another.
#define EVEN_GROUPS(lane) ((lane) / GROUP_REALS * GROUP_REALS + (lane))
#define ODD_GROUPS(lane) (EVEN_GROUPS(lane) + GROUP_REALS)

INLINE void transpose_registers(vector square[LANES]) {
    vector moved[LANES];
#if GROUP_ENTRIES > 1
    UNROLLED
    for (int round = 0; round < __builtin_ctz(GROUP_ENTRIES); round++) {
        UNROLLED
        for (int64_t i = 0; i < LANES; i += 2) {
            const vector *pair = square + i / GROUP_ENTRIES * GROUP_ENTRIES + i % GROUP_ENTRIES / 2;
            moved[i] = SHUFFLE(pair[0], pair[GROUP_ENTRIES / 2], ZIP_LOW);
            moved[i + 1] = SHUFFLE(pair[0], pair[GROUP_ENTRIES / 2], ZIP_HIGH);
        }
        UNROLLED
        for (int i = 0; i < LANES; i++)
            square[i] = moved[i];
    }
#endif
    UNROLLED
    for (int round = 0; round < __builtin_ctz(VECTOR_BYTES / 16); round++) {
        UNROLLED
        for (int64_t i = 0; i < LANES / 2; i++) {
            const vector *pair = square + i / GROUP_ENTRIES * GROUP_ENTRIES + i;
            moved[i] = SHUFFLE(pair[0], pair[GROUP_ENTRIES], EVEN_GROUPS);
            moved[i + LANES / 2] = SHUFFLE(pair[0], pair[GROUP_ENTRIES], ODD_GROUPS);
        }
        UNROLLED
        for (int i = 0; i < LANES; i++)
            square[i] = moved[i];
    }
}

// The rows of a gathered copy.
typedef struct {
    entry *start;
    int64_t stride;
    const int64_t *place;
} target_rows;

INLINE entry *row_of(target_rows to, int64_t i) {
    return to.start + (to.place ? to.place[i] : i) * to.stride;
}

// to[first + i][j] = from[column_offset[j] + i] for at most LANES rows and columns.
INLINE void transpose_square(const entry *from, const int64_t *column_offset, target_rows to,
                             int64_t first, int64_t rows, int64_t columns) {
    vector square[LANES];
    UNROLLED
    for (int j = 0; j < LANES; j++) {
        const entry *column = from + column_offset[j < columns ? j : 0];
        square[j] = rows == LANES ? load(column) : load_part(column, first_lanes(rows));
    }
    transpose_registers(square);
    UNROLLED
    for (int i = 0; i < LANES; i++) {
        if (i < rows && columns == LANES)
            store(row_of(to, first + i), square[i]);
        else if (i < rows)
            store_part(row_of(to, first + i), first_lanes(columns), square[i]);
    }
}

// A ragged end is moved as a whole square that overlaps the one before, where there is one.
INLINE void transpose_run(const entry *from, const int64_t *column_offset, target_rows to,
                          int64_t first, int64_t run, int64_t width, int64_t rows,
                          int64_t columns) {
    entry *const first_column = to.start;
    for (int64_t strip = 0; strip < width; strip += STRIP) {
        for (int64_t i = 0; i < run; i += LANES) {
            const int64_t top = pd_min(i, run - rows);
            for (int64_t j = strip; j < pd_min(strip + STRIP, width); j += LANES) {
                const int64_t left = pd_min(j, width - columns);
                to.start = first_column + left;
                transpose_square(from + top, column_offset + left, to, first + top, rows, columns);
            }
        }
    }
}

INLINE void gather_transposed(const pd_scattered *from, target_rows to) {
    const int64_t width = from->columns;
    for (int64_t first = 0, run = 0; first < from->rows; first += run) {
        run = run_length(from->row_offset, first, from->rows);
        const entry *start = (const entry *)from->data + from->row_offset[first];
        if (width >= LANES && run >= LANES)
            transpose_run(start, from->column_offset, to, first, run, width, LANES, LANES);
        else
            transpose_run(start, from->column_offset, to, first, run, width, pd_min(LANES, run),
                          pd_min(LANES, width));
    }
}

INLINE void gather_to(const pd_scattered from, target_rows to) {
    const entry *data = from.data;
    if (has_runs(from.column_offset, from.columns)) {
        for (int64_t j = 0, run = 0; j < from.columns; j += run) {
            run = run_length(from.column_offset, j, from.columns);
            const entry *start = data + from.column_offset[j];
            for (int64_t i = 0; i < from.rows; i++)
                copy_run(start + from.row_offset[i], row_of(to, i) + j, run);
        }
    } else if (has_runs(from.row_offset, from.rows)) {
        gather_transposed(&from, to);
    } else {
        for (int64_t i = 0; i < from.rows; i++) {
            entry *row = row_of(to, i);
            for (int64_t j = 0; j < from.columns; j++)
                row[j] = data[from.row_offset[i] + from.column_offset[j]];
        }
    }
}

static void gather(const pd_scattered *from, void *to, int64_t to_row) {
    if (from->row_place)
        gather_to(*from, (target_rows){.start = to, .stride = to_row, .place = from->row_place});
    else
        gather_to(*from, (target_rows){.start = to, .stride = to_row});
}

static void scatter(const void *buffer, int64_t from_row, const pd_scattered *job) {
    const pd_scattered to = *job;
    const entry *from = buffer;
    entry *data = to.data;
    if (!has_runs(to.column_offset, to.columns)) {
        for (int64_t i = 0; i < to.rows; i++) {
            for (int64_t j = 0; j < to.columns; j++) {
                entry *target = data + to.row_offset[i] + to.column_offset[j];
                *target = from[i * from_row + j];
            }
        }
        return;
    }
    for (int64_t j = 0, run = 0; j < to.columns; j += run) {
        run = run_length(to.column_offset, j, to.columns);
        for (int64_t i = 0; i < to.rows; i++) {
            entry *target = data + to.row_offset[i] + to.column_offset[j];
            copy_run(from + i * from_row + j, target, run);
        }
    }
}

static void pick(const void *from, const int64_t *positions, int64_t count, void *to) {
    for (int64_t i = 0; i < count; i++)
        ((entry *)to)[i] = ((const entry *)from)[positions[i]];
}
