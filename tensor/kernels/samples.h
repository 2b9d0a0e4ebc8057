// Loops over blocks of real samples.
#pragma once

#include "tensor/kernels/vector.h"

typedef float single_vector __attribute__((vector_size(VECTOR_BYTES / 2)));

static void scale_rows(const pd_strip *job) {
    const pd_strip strip = *job;
    for (int64_t j = 0; j < strip.count; j += LANES) {
        const lane_mask mask = first_lanes(pd_min(LANES, strip.count - j));
        const real *a = (const real *)strip.a + j;
        const real *b = strip.b;
        real *c = (real *)strip.c + j;
        for (int64_t i = 0; i < strip.rows; i++)
            store_part(c + i * strip.row[PD_C], mask,
                       load(a + i * strip.row[PD_A]) * b[i * strip.row[PD_B]]);
    }
}

static void standardize_to_single(const pd_strip *job, const double *centre, const double *factor) {
    const pd_strip strip = *job;
    for (int64_t i = 0; i < strip.rows; i++) {
        const real *from = (const real *)strip.a + i * strip.row[PD_A];
        float *to = (float *)strip.c + i * strip.row[PD_C];
        int64_t j = 0;
        for (; j + WIDE_LANES <= strip.count; j += WIDE_LANES) {
            const wide_vector x = (load_wide(from + j) - (wide_vector)load(centre + j)) *
                                  (wide_vector)load(factor + j);
            const single_vector rounded = __builtin_convertvector(x, single_vector);
            memcpy(to + j, &rounded, sizeof rounded);
        }
        for (; j < strip.count; j++)
            to[j] = (float)((from[j] - centre[j]) * factor[j]);
    }
}

#if PD_REAL_BYTES == 8

static void add_totals(const double *block, int64_t rows, int64_t row,
                       const pd_column_totals *totals) {

    for (int64_t j = 0; j < row; j += LANES) {
        vector sum = {0};
        vector lowest = load(totals->lowest + j);
        vector highest = load(totals->highest + j);
        vector error = load(totals->single_error + j);
        for (int64_t i = 0; i < rows; i++) {
            const vector x = load(block + i * row + j);
            const vector change =
                x - __builtin_convertvector(__builtin_convertvector(x, single_vector), vector);
            sum += x;
            lowest = smaller(x, lowest);
            highest = larger(x, highest);
            error = larger(larger(change, -change), error);
        }
        store(totals->sum + j, load(totals->sum + j) + sum);
        store(totals->lowest + j, lowest);
        store(totals->highest + j, highest);
        store(totals->single_error + j, error);
    }
}

static void standardize(double *block, int64_t rows, int64_t row, const double *centre,
                        const double *factor) {
    for (int64_t i = 0; i < rows; i++, block += row)
        for (int64_t j = 0; j < row; j += LANES)
            store(block + j, (load(block + j) - load(centre + j)) * load(factor + j));
}
#endif
