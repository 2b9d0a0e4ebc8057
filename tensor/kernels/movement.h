// Moving a scattered matrix to and from a row-major buffer.
#pragma once

#include "tensor/kernels/vector.h"

// Shorter runs of adjacent entries move faster one entry at a time.
enum {
    SHORTEST_RUN = 3
};

// How many offsets from `first` on are adjacent in memory.
INLINE int64_t run_length(const int64_t *offset, int64_t first, int64_t count) {
    int64_t end = first + 1;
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

INLINE void copy_run(const entry *from, entry *to, int64_t count, bool add) {
    int64_t j = 0;
    for (; j + LANES <= count; j += LANES)
        store(to + j, add ? load(to + j) + load(from + j) : load(from + j));
    if (j < count) {
        const lane_mask mask = first_lanes(count - j);
        const vector value = load_part(from + j, mask);
        store_part(to + j, mask, add ? load_part(to + j, mask) + value : value);
    }
}

// Interleaves the entries of the low or high halves of two vectors.
#define ZIP_LOW(lane)                                                                              \
    ((lane) / PD_PARTS % 2 * REAL_LANES + (lane) / PD_PARTS / 2 * PD_PARTS + (lane) % PD_PARTS)
#define ZIP_HIGH(lane) (ZIP_LOW(lane) + REAL_LANES / 2)

INLINE void transpose_registers(vector square[LANES]) {
#if LANES > 1
    UNROLLED
    for (int round = 0; round < __builtin_ctz(LANES); round++) {
        vector zipped[LANES];
        UNROLLED
        for (int64_t i = 0; i < LANES / 2; i++) {
            zipped[2 * i] = SHUFFLE(square[i], square[i + LANES / 2], ZIP_LOW);
            zipped[2 * i + 1] = SHUFFLE(square[i], square[i + LANES / 2], ZIP_HIGH);
        }
        UNROLLED
        for (int i = 0; i < LANES; i++)
            square[i] = zipped[i];
    }
#else
    (void)square;
#endif
}

// to[i][j] = from[column_offset[j] + i] for at most LANES rows and columns.
INLINE void transpose_square(const entry *from, const int64_t *column_offset, entry *to,
                             int64_t to_row, int64_t rows, int64_t columns) {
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
            store(to + i * to_row, square[i]);
        else if (i < rows)
            store_part(to + i * to_row, first_lanes(columns), square[i]);
    }
}

static void gather_transposed(const pd_scattered *from, entry *to, int64_t to_row) {
    for (int64_t first = 0, run = 0; first < from->rows; first += run) {
        run = run_length(from->row_offset, first, from->rows);
        const entry *start = (const entry *)from->data + from->row_offset[first];
        for (int64_t j = 0; j < from->columns; j += LANES) {
            const int64_t columns = pd_min(LANES, from->columns - j);
            const int64_t *offset = from->column_offset + j;
            entry *corner = to + first * to_row + j;
            int64_t i = 0;
            for (; columns == LANES && i + LANES <= run; i += LANES)
                transpose_square(start + i, offset, corner + i * to_row, to_row, LANES, LANES);
            for (; i < run; i += LANES)
                transpose_square(start + i, offset, corner + i * to_row, to_row,
                                 pd_min(LANES, run - i), columns);
        }
    }
}

static void gather(const pd_scattered *job, void *buffer, int64_t to_row) {
    const pd_scattered from = *job;
    const entry *data = from.data;
    entry *to = buffer;
    if (has_runs(from.column_offset, from.columns)) {
        for (int64_t j = 0, run = 0; j < from.columns; j += run) {
            run = run_length(from.column_offset, j, from.columns);
            for (int64_t i = 0; i < from.rows; i++)
                copy_run(data + from.row_offset[i] + from.column_offset[j], to + i * to_row + j,
                         run, false);
        }
    } else if (has_runs(from.row_offset, from.rows)) {
        gather_transposed(&from, to, to_row);
    } else {
        for (int64_t i = 0; i < from.rows; i++)
            for (int64_t j = 0; j < from.columns; j++)
                to[i * to_row + j] = data[from.row_offset[i] + from.column_offset[j]];
    }
}

static void scatter(const void *buffer, int64_t from_row, const pd_scattered *job, bool add) {
    const pd_scattered to = *job;
    const entry *from = buffer;
    entry *data = to.data;
    if (!has_runs(to.column_offset, to.columns)) {
        for (int64_t i = 0; i < to.rows; i++) {
            for (int64_t j = 0; j < to.columns; j++) {
                entry *target = data + to.row_offset[i] + to.column_offset[j];
                *target = add ? *target + from[i * from_row + j] : from[i * from_row + j];
            }
        }
        return;
    }
    for (int64_t j = 0, run = 0; j < to.columns; j += run) {
        run = run_length(to.column_offset, j, to.columns);
        for (int64_t i = 0; i < to.rows; i++) {
            entry *target = data + to.row_offset[i] + to.column_offset[j];
            copy_run(from + i * from_row + j, target, run, add);
        }
    }
}

#if PD_PARTS == 2
static void expand(void *rows, int64_t depth, int64_t count, bool conjugate_a, bool conjugate_b) {
    const vector conjugating = {EACH_LANE(ALTERNATING_SIGN)};
    const vector turning = conjugate_a ? conjugating : -conjugating;
    for (int64_t k = 0; k < depth; k++) {
        entry *row = (entry *)rows + 2 * k * count;
        for (int64_t j = 0; j < count; j += LANES) {
            const vector value = conjugate_b ? load(row + j) * conjugating : load(row + j);
            store(row + j, value);
            store(row + count + j, SHUFFLE(value, value, OTHER_PART) * turning);
        }
    }
}
#endif

static void pick(const void *from, const int64_t *positions, int64_t count, void *to) {
    for (int64_t i = 0; i < count; i++)
        ((entry *)to)[i] = ((const entry *)from)[positions[i]];
}
