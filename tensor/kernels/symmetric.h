// A packed symmetric matrix times a vector.
#pragma once

#include "tensor/kernels/elementwise.h"

#if PD_PARTS == 1
#define EVEN_LANE(lane) (2L * (lane))
#define ODD_LANE(lane) (2L * (lane) + 1)

// Lane i gets the sum of the lanes of square[i].
INLINE vector sum_each(vector square[LANES]) {
    UNROLLED
    for (int round = 1; round <= __builtin_ctz(LANES); round++) {
        UNROLLED
        for (int64_t i = 0; i < LANES / 2; i++)
            if (i < LANES >> round)
                square[i] = SHUFFLE(square[2 * i], square[2 * i + 1], EVEN_LANE) +
                            SHUFFLE(square[2 * i], square[2 * i + 1], ODD_LANE);
    }
    return square[0];
}

// Adds the terms of the first `rows` rows, at most a vector's worth. Each entry serves its column
// at once, and its row through a vector of sums.
INLINE void add_band(int64_t dimension, const real *a, const real *v, real *out, int64_t rows) {
    const index_vector lane = {EACH_LANE(SAME_LANE)};
    const lane_mask band = first_lanes(rows);
    const vector v_band = load_part(v, band);
    const real *row[LANES]; // placed so that column j is at [j]
    vector row_sums[LANES];
    vector band_sums[2] = {load_part(out, band)};
    UNROLLED
    for (int i = 0; i < LANES; i++) {
        row[i] = a + i * (2 * dimension - i - 1) / 2;
        row_sums[i] = (vector){0};
        if (i < rows) {
            const index_vector entries = (index_vector)load_part(row[i], band);
            band_sums[i % 2] += (vector)(entries & (lane > i)) * v[i];
            row_sums[i] = (vector)(entries & (lane >= i)) * v_band;
        }
    }
    for (int64_t j = rows; j < dimension; j += LANES) {
        const lane_mask mask = first_lanes(pd_min(LANES, dimension - j));
        const vector v_part = load_part(v + j, mask);
        vector sums[2] = {load_part(out + j, mask)};
        UNROLLED
        for (int i = 0; i < LANES; i++) {
            const vector entries = load_part(row[i] + j, mask);
            sums[i % 2] += entries * v[i];
            row_sums[i] += entries * v_part;
        }
        store_part(out + j, mask, sums[0] + sums[1]);
    }
    store_part(out, band, band_sums[0] + band_sums[1] + sum_each(row_sums));
}

static void symmetric_times_vector(int64_t dimension, const void *matrix,
                                   const void *vector_entries, void *sums) {
    const real *a = matrix;
    const real *v = vector_entries;
    real *out = sums;
    for (; dimension >= LANES; dimension -= LANES, v += LANES, out += LANES) {
        add_band(dimension, a, v, out, LANES);
        a += LANES * (2 * dimension - LANES + 1) / 2;
    }
    if (dimension > 0)
        add_band(dimension, a, v, out, dimension);
}
#else
static void symmetric_times_vector(int64_t dimension, const void *matrix,
                                   const void *vector_entries, void *sums) {
    const entry *restrict a = matrix;
    const entry *restrict v = vector_entries;
    entry *restrict out = sums;
    for (int64_t i = 0; i < dimension; a += dimension - ++i) {
        entry sum = times(a[i], v[i]);
        for (int64_t j = i + 1; j < dimension; j++) {
            sum += times(a[j], v[j]);
            out[j] += times(a[j], v[i]);
        }
        out[i] += sum;
    }
}
#endif
