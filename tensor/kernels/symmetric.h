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

// Both factors are masked, since 0 times infinity is not 0.
INLINE vector product_where(index_vector mask, vector x, vector y) {
    return (vector)((index_vector)x & mask) * (vector)((index_vector)y & mask);
}

// Adds the terms of the first `rows` rows, at most a vector's worth. Each entry serves its column
// at once, and its row through a vector of sums.
INLINE void add_band(int64_t dimension, const real *a, const real *v, real *out, int64_t rows,
                     bool skips_first) {
    const index_vector lane = {EACH_LANE(SAME_LANE)};
    const lane_mask band = first_lanes(rows);
    const vector v_band = load_part(v, band);
    const index_vector counts = skips_first ? lane > 0 : lane >= 0; // which of the band's v do
    const index_vector first_counts = skips_first ? lane < 0 : lane >= 0;
    const real *row[LANES]; // placed so that column j is at [j]
    vector row_sums[LANES];
    vector band_sums[2] = {load_part(out, band)};
    UNROLLED
    for (int i = 0; i < LANES; i++) {
        row[i] = a + i * (2 * dimension - i - 1) / 2;
        row_sums[i] = (vector){0};
        if (i < rows) {
            const vector entries = load_part(row[i], band);
            const index_vector beyond = i == 0 ? (lane > i) & first_counts : lane > i;
            band_sums[i % 2] += product_where(beyond, entries, v[i] - (vector){0});
            row_sums[i] = product_where(i == 0 ? counts : lane >= i, entries, v_band);
        }
    }
    for (int64_t j = rows; j < dimension; j += LANES) {
        const lane_mask mask = first_lanes(pd_min(LANES, dimension - j));
        const vector v_part = load_part(v + j, mask);
        vector sums[2] = {load_part(out + j, mask)};
        UNROLLED
        for (int i = 0; i < LANES; i++) {
            const vector entries = load_part(row[i] + j, mask);
            sums[i % 2] +=
                i == 0 ? product_where(first_counts, entries, v[i] - (vector){0}) : entries * v[i];
            row_sums[i] += entries * v_part;
        }
        store_part(out + j, mask, sums[0] + sums[1]);
    }
    store_part(out, band, band_sums[0] + band_sums[1] + sum_each(row_sums));
}

static void symmetric_times_vector(int64_t dimension, const void *matrix,
                                   const void *vector_entries, bool skips_first, void *sums) {
    const real *a = matrix;
    const real *v = vector_entries;
    real *out = sums;
    for (; dimension >= LANES; dimension -= LANES, v += LANES, out += LANES) {
        add_band(dimension, a, v, out, LANES, skips_first);
        skips_first = false;
        a += LANES * (2 * dimension - LANES + 1) / 2;
    }
    if (dimension > 0)
        add_band(dimension, a, v, out, dimension, skips_first);
}
#else
static void symmetric_times_vector(int64_t dimension, const void *matrix,
                                   const void *vector_entries, bool skips_first, void *sums) {
    const entry *restrict a = matrix;
    const entry *restrict v = vector_entries;
    entry *restrict out = sums;
    for (int64_t i = 0; i < dimension; a += dimension - ++i) {
        if (i == 0 && skips_first) {
            for (int64_t j = 1; j < dimension; j++)
                out[0] += times(a[j], v[j]);
            continue;
        }
        entry sum = times(a[i], v[i]);
        for (int64_t j = i + 1; j < dimension; j++) {
            sum += times(a[j], v[j]);
            out[j] += times(a[j], v[i]);
        }
        out[i] += sum;
    }
}
#endif
