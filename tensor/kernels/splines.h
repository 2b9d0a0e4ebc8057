// The score of a spline density for each column of a block, and the histogram that it is fitted to.
#pragma once

#include "tensor/kernels/vector.h"

#include <math.h>

#if PD_REAL_BYTES == 4
#define FRACTION_BITS 23
#define LOGARITHM_TERMS 4
#else
#define FRACTION_BITS 52
#define LOGARITHM_TERMS 10
#endif

// So many rows go through one short loop after another, whose steps then overlap.
#define SCORED_TOGETHER 32
#define SELECTED_TOGETHER (TILE_ROWS / 2)

typedef int32_t bin_vector __attribute__((vector_size(LANES * sizeof(int32_t))));

// log x for x >= 1, as k log 2 + 2 atanh((m - 1) / (m + 1)) with m = x / 2^k near 1.
INLINE vector logarithm(vector x) {
    const vector lowest = (vector){0} + (real)M_SQRT1_2;
    const vector integers = (vector){0} + (real)(1LL << FRACTION_BITS); // its low bits count units
    const bit_vector k = ((bit_vector)x - (bit_vector)lowest) >> FRACTION_BITS;
    const vector m = (vector)((bit_vector)x - (k << FRACTION_BITS));
    const vector s = (m - 1) / (m + 1);
    vector sum = {0};
    UNROLLED
    for (int term = LOGARITHM_TERMS; term >= 0; term--)
        sum = sum * (s * s) + (real)(2.0 / (2 * term + 1));
    return ((vector)((bit_vector)integers + k) - integers) * (real)M_LN2 + s * sum;
}

typedef struct {
    vector place;  // in intervals from the first knot, within the spline's range
    vector beyond; // how far u lies outside that
    vector sign;
    vector speed; // du / dy
} warped;

INLINE warped warp(vector y) {
    const vector z = y * (real)PD_WARP_GAIN;
    const vector root = root_of(1 + z * z);
    const vector one = (vector){0} + 1;
    const bit_vector sign = (bit_vector)z & (bit_vector)(-(vector){0});
    const vector size = logarithm((vector)((bit_vector)z ^ sign) + root);
    const vector limit = (vector){0} + (real)(PD_WARP_RANGE * (1 - 1e-5));
    const vector within = choose(size < limit, size, limit);
    return (warped){.place = ((vector)((bit_vector)within ^ sign) + (real)PD_WARP_RANGE) *
                             (real)PD_INTERVALS_PER_UNIT,
                    .beyond = size - within,
                    .sign = (vector)((bit_vector)one ^ sign),
                    .speed = (real)PD_WARP_GAIN / root};
}

// Each lane has its own spline, and selecting among all intervals is faster than gathering.
INLINE void look_up(const vector *table, const warped *u, vector cubics[][4]) {
    vector c[SELECTED_TOGETHER][4];
    UNROLLED
    for (int i = 0; i < 4 * SELECTED_TOGETHER; i++)
        c[i / 4][i % 4] = table[i % 4];
    for (int k = 1; k < PD_SPLINE_INTERVALS; k++) {
        UNROLLED
        for (int i = 0; i < 4 * SELECTED_TOGETHER; i++)
            c[i / 4][i % 4] =
                choose_from(u[i / 4].place, (real)k, table[4 * k + i % 4], c[i / 4][i % 4]);
    }
    UNROLLED
    for (int i = 0; i < 4 * SELECTED_TOGETHER; i++)
        cubics[i / 4][i % 4] = c[i / 4][i % 4];
}

INLINE vector spline_score_of(vector y, warped u, const vector *c, vector *slope, vector *sums) {
    const real per_unit = (real)PD_INTERVALS_PER_UNIT;
    const vector x =
        u.place - __builtin_convertvector(__builtin_convertvector(u.place, bin_vector), vector);
    const index_vector is_outside = u.beyond > 0;
    const vector first =
        choose(is_outside, -u.sign, ((3 * c[3] * x + 2 * c[2]) * x + c[1]) * per_unit);
    const vector second =
        choose(is_outside, (vector){0}, (6 * c[3] * x + 2 * c[2]) * (per_unit * per_unit));
    const vector score = -first * u.speed;
    *slope = -(second + score * y) * u.speed * u.speed;
    sums[PD_CONTRAST] -= ((c[3] * x + c[2]) * x + c[1]) * x + c[0] - u.beyond;
    sums[PD_SLOPE] += *slope;
    sums[PD_SECOND] += y * y;
    sums[PD_SQUARED_SCORE] += score * score;
    return score;
}

INLINE void score_rows(const pd_scoring *job, const vector *table, int64_t at, int64_t rows,
                       vector *sums) {
    const real *samples = (const real *)job->samples + at;
    const int64_t stride = job->stride;
    warped u[SCORED_TOGETHER];
    vector cubics[SCORED_TOGETHER][4];
    for (int64_t t = 0; t < pd_round_up(rows, SELECTED_TOGETHER); t++)
        u[t] = warp(load(samples + pd_min(t, rows - 1) * stride));
    for (int64_t t = 0; t < rows; t += SELECTED_TOGETHER)
        look_up(table, u + t, cubics + t);
    for (int64_t t = 0; t < rows; t++) {
        vector slope;
        store((real *)job->scores + at + t * stride,
              spline_score_of(load(samples + t * stride), u[t], cubics[t], &slope, sums));
        if (job->slopes)
            store((real *)job->slopes + at + t * stride, slope);
    }
}

// Of the columns from j on.
INLINE void load_table(const pd_scoring *job, int64_t j, vector *table) {
    for (int64_t row = 0; row < PD_SPLINE_ROWS; row++) {
        double wide __attribute__((vector_size(LANES * sizeof(double))));
        memcpy(&wide, job->splines + row * pd_round_up(job->columns, PD_MAX_LANES) + j,
               sizeof wide);
        table[row] = __builtin_convertvector(wide, vector);
    }
}

static void spline_score(const pd_scoring *job) {
    vector table[PD_SPLINE_ROWS];
    for (int64_t j = 0; j < job->columns; j += LANES) {
        load_table(job, j, table);
        for (int64_t first = 0; first < job->rows; first += SCORED_TOGETHER) {
            vector sums[PD_SCORE_SUMS] = {0};
            score_rows(job, table, first * job->stride + j,
                       pd_min(SCORED_TOGETHER, job->rows - first), sums);
            for (int sum = 0; sum < PD_SCORE_SUMS; sum++)
                for (int lane = 0; lane < LANES; lane++)
                    job->sums[sum * job->stride + j + lane] += sums[sum][lane];
        }
    }
}

static void count_warped(const pd_scoring *job, double *counts) {
    for (int64_t j = 0; j < job->columns; j += LANES) {
        const int lanes = (int)pd_min(LANES, job->columns - j);

        for (int64_t first = 0; first < job->rows; first += SCORED_TOGETHER) {
            const int64_t rows = pd_min(SCORED_TOGETHER, job->rows - first);
            bin_vector bins[SCORED_TOGETHER];
            for (int64_t t = 0; t < rows; t++) {
                const warped u =
                    warp(load((const real *)job->samples + (first + t) * job->stride + j));
                bins[t] = __builtin_convertvector(u.place * (real)PD_BINS_PER_INTERVAL, bin_vector);
            }
            for (int lane = 0; lane < lanes; lane++) {
                double *own = counts + (j + lane) * PD_SPLINE_BINS;
                UNROLLED
                for (int64_t t = 0; t < rows; t++)
                    own[bins[t][lane]]++;
            }
        }
    }
}
