// Permuting a tile that is far larger than the caches hold. Memory is fastest when it is read in
// long runs and written in whole lines that bypass the caches, both at once.
#pragma once

#include "tensor/kernels/movement.h"

#define LINE (64L / PD_REAL_BYTES / PD_PARTS)

// Entries since the start of the cache line.
INLINE int64_t into_line(const entry *address) {
    return (int64_t)((uintptr_t)address % 64 / sizeof(entry));
}

INLINE void stream_lines(const entry *from, entry *to, int64_t count) {
    for (int64_t j = 0; j < count; j += LANES)
        stream(to + j, load(from + j));
}

// Streams the whole lines of a run. Its ragged start is stored unless the entries before it are at
// hand to fill the line, and its ragged end only if nothing follows.
INLINE void stream_run(const entry *from, entry *to, int64_t count, bool continues, bool ends) {
    int64_t j = -into_line(to);
    if (!continues && j < 0) {
        j = pd_min(count, j + LINE);
        copy_run(from, to, j);
    }
    const int64_t whole = (count - j) / LINE * LINE;
    stream_lines(from + j, to + j, whole);
    j += whole;
    if (ends)
        copy_run(from + j, to + j, count - j);
}

// Walks a slab of the input in the order of its memory.
typedef struct {
    const entry *data;
    const int64_t *row_offset, *column_offset, *last_column;
    int64_t rows, row;
} prefetcher;

INLINE void prefetch_lines(prefetcher *ahead, int64_t lines) {
    while (lines > 0 && ahead->column_offset < ahead->last_column) {
        const entry *column = ahead->data + *ahead->column_offset;
        const int64_t end = pd_min(ahead->rows, ahead->row + lines * LINE);
        int64_t row = ahead->row;
        for (; row < end; row += LINE)
            __builtin_prefetch(column + ahead->row_offset[row], 0, 2);
        lines -= (row - ahead->row) / LINE;
        ahead->row = row < ahead->rows ? row : 0;
        if (row >= ahead->rows) { // an unaligned run reaches into one more line
            __builtin_prefetch(column + ahead->row_offset[ahead->rows - 1], 0, 2);
            ahead->column_offset++;
        }
    }
}

INLINE bool are_adjacent(const int64_t *offsets, int64_t count, int64_t length) {
    for (int64_t i = 1; i < count; i++)
        if (offsets[i] != offsets[0] + i * length)
            return false;
    return true;
}

// Goes through the columns in slabs, and through each slab a few rows at a time. A row's last
// entries wait in `carry` until the next slab completes their line.
static void stream_tile(const pd_scattered *from, const void *next_data, void *to,
                        const int64_t *to_rows) {
    enum {
        WIDEST_SLAB = 2048 / sizeof(entry),
        USUAL_SLAB = 4 * LINE,
        GROUP = LINE
    };
    const int64_t rows = from->rows;
    const bool transposes = rows > 1 && !has_runs(from->column_offset, from->columns);
    const int64_t run = run_length(from->column_offset, 0, pd_min(from->columns, WIDEST_SLAB));
    const int64_t slab = pd_min(WIDEST_SLAB, pd_round_up(pd_max(USUAL_SLAB, run), LINE));
    _Alignas(64) entry carry[PD_MAX_STREAMED_ROWS][LINE];
    _Alignas(64) entry buffer[GROUP * (WIDEST_SLAB + 3 * LINE)];
    entry *const group_start = buffer + LINE;
    for (int64_t j = 0, width = 0; j < from->columns; j += width) {
        const bool ends = from->columns - j < slab + 2 * LINE;
        width = ends ? from->columns - j : slab;
        const bool is_whole = ends && j == 0;
        const int64_t stride = is_whole ? width : pd_round_up(width, LINE) + LINE;
        const int64_t next = ends ? 0 : j + width;
        const int64_t next_width =
            from->columns - next < slab + 2 * LINE ? from->columns - next : slab;
        prefetcher ahead = {.data = ends ? next_data : from->data,
                            .row_offset = from->row_offset,
                            .column_offset = from->column_offset + next,
                            .last_column =
                                from->column_offset + next + (transposes ? next_width : 0),
                            .rows = rows};
        for (int64_t first = 0; first < rows; first += GROUP) {
            const int64_t height = pd_min(GROUP, rows - first);
            for (int64_t i = 0; j > 0 && i < height; i++)
                copy_run(carry[first + i], group_start + i * stride - LINE, LINE);
            gather(&(pd_scattered){.data = from->data,
                                   .rows = height,
                                   .columns = width,
                                   .row_offset = from->row_offset + first,
                                   .column_offset = from->column_offset + j},
                   group_start, stride);

            // Whole rows that follow each other in the output are one run.
            const bool is_joined = is_whole && are_adjacent(to_rows + first, height, width);
            for (int64_t i = 0; i < (is_joined ? 1 : height); i++) {
                const entry *row = group_start + i * stride;
                entry *target = (entry *)to + to_rows[first + i] + j;
                prefetch_lines(&ahead, is_joined ? next_width : next_width / GROUP + 1);
                for (int64_t k = 0; !transposes && first + GROUP + i < rows && k < width; k += LINE)
                    __builtin_prefetch((entry *)from->data + from->row_offset[first + GROUP + i] +
                                           from->column_offset[j + k],
                                       0, 2);
                if (j > 0 && !ends && width == USUAL_SLAB)
                    stream_lines(row - into_line(target), target - into_line(target), USUAL_SLAB);
                else
                    stream_run(row, target, is_joined ? height * width : width, j > 0, ends);
                if (!ends)
                    copy_run(row + width - LINE, carry[first + i], LINE);
            }
        }
    }
    end_streams();
}
