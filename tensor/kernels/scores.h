// Score functions of a block of real samples, with the sums that ICA's contrasts need.
#pragma once

#include "tensor/kernels/splines.h"

#include <math.h>

#if PD_REAL_BYTES == 4
#define MANTISSA_BITS 23
#define EXPONENTIAL_DEGREE 6
#else
#define MANTISSA_BITS 52
#define EXPONENTIAL_DEGREE 12
#endif

// A product of this many factors up to 2 fits in a float.
#define SCORED_ROWS 64

// exp(x) for x <= 0, as 2^k exp(r). It stops falling at -60, which keeps products of it normal.
INLINE vector falling_exponential(vector x) {
    static const double INVERSE_FACTORIALS[] = {1.0,
                                                1.0,
                                                1.0 / 2,
                                                1.0 / 6,
                                                1.0 / 24,
                                                1.0 / 120,
                                                1.0 / 720,
                                                1.0 / 5040,
                                                1.0 / 40320,
                                                1.0 / 362880,
                                                1.0 / 3628800,
                                                1.0 / 39916800,
                                                1.0 / 479001600};
    const vector lowest = (vector){0} - 60;
    const real rounder = (real)(3LL << (MANTISSA_BITS - 1)); // adding it leaves k in the low bits
    x = choose(x > lowest, x, lowest);
    const vector shifted = x * (real)M_LOG2E + rounder;
    const vector r = x - (shifted - rounder) * (real)M_LN2;
    vector sum = (vector){0} + (real)INVERSE_FACTORIALS[EXPONENTIAL_DEGREE];
    UNROLLED
    for (int degree = EXPONENTIAL_DEGREE - 1; degree >= 0; degree--)
        sum = sum * r + (real)INVERSE_FACTORIALS[degree];
    return (vector)((bit_vector)sum + ((bit_vector)shifted << MANTISSA_BITS));
}

typedef struct {
    vector contrast, slope, second, fourth;
    vector factor; // its logarithm is part of the contrast
} score_totals;

INLINE vector score_of(pd_score kind, vector y, score_totals *totals) {
    const vector square = y * y;
    totals->second += square;
    totals->fourth += square * square;
    if (kind == PD_CUBE) {
        totals->contrast += square * square * (real)0.25;
        totals->slope += 3 * square;
        return square * y;
    }
    if (kind == PD_GAUSSIAN_BELL) {
        const vector bell = falling_exponential(square * (real)-0.5);
        totals->contrast -= bell;
        totals->slope += bell - square * bell;
        return y * bell;
    }
    // With e = exp(-2 |y|), cosh y = exp(|y|) (1 + e) / 2: one logarithm serves many samples.
    const bit_vector sign = (bit_vector)y & (bit_vector)(-(vector){0});
    const vector magnitude = (vector)((bit_vector)y ^ sign);
    const vector e = falling_exponential(-2 * magnitude);
    const vector tangent = (1 - e) / (1 + e);
    totals->contrast += magnitude;
    totals->factor *= 1 + e;
    totals->slope += 1 - tangent * tangent;
    return (vector)((bit_vector)tangent ^ sign);
}

INLINE void score_columns(pd_score kind, const pd_scoring *job, int64_t j) {
    const real *samples = (const real *)job->samples + j;
    real *scores = (real *)job->scores + j;
    const int64_t stride = job->stride;
    double factors[LANES];
    for (int lane = 0; lane < LANES; lane++)
        factors[lane] = kind == PD_LOG_COSH ? ldexp(1, -(int)job->rows) : 1;
    for (int64_t first = 0; first < job->rows; first += SCORED_ROWS) {
        const int64_t end = pd_min(first + SCORED_ROWS, job->rows);
        score_totals totals = {.factor = (vector){0} + 1};
        for (int64_t t = first; t < end; t++)
            store(scores + t * stride, score_of(kind, load(samples + t * stride), &totals));
        real lanes[sizeof totals / sizeof(vector)][LANES];
        memcpy(lanes, &totals, sizeof lanes);
        for (int sum = 0; sum < PD_SCORE_SUMS; sum++)
            for (int lane = 0; lane < LANES; lane++)
                job->sums[sum * stride + j + lane] += lanes[sum][lane];
        for (int lane = 0; lane < LANES; lane++)
            factors[lane] *= lanes[PD_SCORE_SUMS][lane];
    }
    for (int lane = 0; kind == PD_LOG_COSH && lane < LANES; lane++)
        job->sums[PD_CONTRAST * stride + j + lane] += log(factors[lane]);
}

static void score(pd_score kind, const pd_scoring *job) {
    if (kind == PD_SPLINE) {
        spline_score(job);
        return;
    }
    for (int64_t j = 0; j < job->columns; j += LANES) {
        if (kind == PD_LOG_COSH)
            score_columns(PD_LOG_COSH, job, j);
        else if (kind == PD_GAUSSIAN_BELL)
            score_columns(PD_GAUSSIAN_BELL, job, j);
        else
            score_columns(PD_CUBE, job, j);
    }
}
