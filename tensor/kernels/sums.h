// Sums of products, always kept in double precision.
#pragma once

#include "tensor/kernels/elementwise.h"

INLINE wide_entry wide_product(entry a, entry b, bool conjugate_b) {
#if PD_PARTS == 2
    const double a_re = __real__ a;
    const double a_im = __imag__ a;
    const double b_re = __real__ b;
    const double b_im = conjugate_b ? -__imag__ b : __imag__ b;
    return pd_complex(a_re * b_re - a_im * b_im, a_re * b_im + a_im * b_re);
#else
    (void)conjugate_b;
    return (double)a * b;
#endif
}

#if PD_PARTS == 2
INLINE wide_vector swap_parts(wide_vector value) {
#define OTHER_VALUE(lane) value[OTHER_PART(lane)]
    return (wide_vector){EACH_WIDE_LANE(OTHER_VALUE)};
#undef OTHER_VALUE
}

// The products of contiguous entries, or with one b; `*done` is how many it covered.
INLINE wide_entry vector_dot(const entry *a, const entry *b, int64_t b_step, int64_t count,
                             bool conjugate_b, int64_t *done) {
    enum {
        STEP = WIDE_LANES / 2
    };
    wide_vector straight = {0};
    wide_vector crossed = {0};
    wide_vector more_straight = {0}; // a second chain hides the latency of an addition
    wide_vector more_crossed = {0};
    wide_vector repeated;
    for (int lane = 0; lane < WIDE_LANES; lane++)
        repeated[lane] = ((const real *)b)[lane % 2];
    int64_t j = 0;
    for (; j + 2L * STEP <= count; j += 2L * STEP) {
        const wide_vector first = b_step ? load_wide(b + j) : repeated;
        const wide_vector second = b_step ? load_wide(b + j + STEP) : repeated;
        straight += load_wide(a + j) * first;
        crossed += load_wide(a + j) * swap_parts(first);
        more_straight += load_wide(a + j + STEP) * second;
        more_crossed += load_wide(a + j + STEP) * swap_parts(second);
    }
    straight += more_straight;
    crossed += more_crossed;
    const double sign = conjugate_b ? -1 : 1;
    wide_entry sum = 0;
    for (int lane = 0; lane < WIDE_LANES; lane += 2)
        sum += pd_complex(straight[lane] - sign * straight[lane + 1],
                          sign * crossed[lane] + crossed[lane + 1]);
    *done = j;
    return sum;
}

// A plain sum has 1 for every b. It is not multiplied out, which would turn an infinite part into
// NaN in the other.
INLINE bool is_plain_sum(const pd_strip *strip) {
    return strip->step[PD_B] == 0 && strip->row[PD_B] == 0 && *(const entry *)strip->b == 1;
}

INLINE wide_entry plain_sum(const entry *a, int64_t step, int64_t count) {
    enum {
        STEP = WIDE_LANES / 2,
        CHAINS = 4
    };
    wide_entry total = 0;
    int64_t j = 0;
    if (step == 1 && count >= 2L * STEP) {
        wide_vector sum[CHAINS] = {{0}};
        for (; j + (int64_t)CHAINS * STEP <= count; j += (int64_t)CHAINS * STEP) {
            UNROLLED
            for (int64_t chain = 0; chain < CHAINS; chain++)
                sum[chain] += load_wide(a + j + chain * STEP);
        }
        for (; j + STEP <= count; j += STEP)
            sum[0] += load_wide(a + j);
        const wide_vector all = (sum[0] + sum[1]) + (sum[2] + sum[3]);
        for (int lane = 0; lane < WIDE_LANES; lane += 2)
            total += pd_complex(all[lane], all[lane + 1]);
    }
    for (; j < count; j++)
        total += a[j * step];
    return total;
}
#endif

// b_step is 1, or 0 for a plain sum.
INLINE wide_entry dot(const entry *a, const entry *b, int64_t b_step, int64_t count,
                      bool conjugate_b, bool is_far) {
    int64_t j = 0;
#if PD_PARTS == 2
    (void)is_far;
    wide_entry total = count >= WIDE_LANES ? vector_dot(a, b, b_step, count, conjugate_b, &j) : 0;
#else
    enum {
        CHAINS = 4, // independent sums hide the latency of an addition
        AHEAD = 4096 / PD_REAL_BYTES
    };
    wide_vector sum[CHAINS] = {{0}};
    const wide_vector repeated = (wide_vector){0} + (double)*b;
    for (; j + CHAINS * WIDE_LANES <= count; j += CHAINS * WIDE_LANES) {
        UNROLLED
        for (int64_t chain = 0; chain < CHAINS; chain++) {
            const int64_t at = j + chain * WIDE_LANES;
            if (is_far && chain * WIDE_LANES % (64L / PD_REAL_BYTES) == 0)
                __builtin_prefetch(a + at + AHEAD);
            sum[chain] += load_wide(a + at) * (b_step ? load_wide(b + at) : repeated);
        }
    }
    for (; j + WIDE_LANES <= count; j += WIDE_LANES)
        sum[0] += load_wide(a + j) * (b_step ? load_wide(b + j) : repeated);
    wide_entry total = j ? sum_lanes((sum[0] + sum[1]) + (sum[2] + sum[3])) : 0;
#endif
    for (; j < count; j++)
        total += wide_product(a[j], b[j * b_step], conjugate_b);
    return total;
}

static void sum_along_rows(const pd_strip *strip) {
    const int64_t a_step = strip->step[PD_A];
    const int64_t b_step = strip->step[PD_B];
    wide_entry *sums = strip->c;
#if PD_PARTS == 2
    if (is_plain_sum(strip)) {
        for (int64_t i = 0; i < strip->rows; i++)
            sums[i] +=
                plain_sum((const entry *)strip->a + i * strip->row[PD_A], a_step, strip->count);
        return;
    }
#endif
    for (int64_t i = 0; i < strip->rows; i++) {
        const entry *a = (const entry *)strip->a + i * strip->row[PD_A];
        const entry *b = (const entry *)strip->b + i * strip->row[PD_B];
        wide_entry sum = 0;
        if (a_step == 1 && b_step == 1 && a == b && strip->is_far) // two streams need no help
            sum = dot(a, a, 1, strip->count, strip->conjugate_b, true);
        else if (a_step == 1 && b_step == 1 && a == b) // a norm loads each entry once
            sum = dot(a, a, 1, strip->count, strip->conjugate_b, false);
        else if (a_step == 1 && b_step == 1)
            sum = dot(a, b, 1, strip->count, strip->conjugate_b, false);
        else if (a_step == 1 && b_step == 0)
            sum = dot(a, b, 0, strip->count, strip->conjugate_b, false);
        else
            for (int64_t j = 0; j < strip->count; j++)
                sum += wide_product(a[j * a_step], b[j * b_step], strip->conjugate_b);
        sums[i] += sum;
    }
}

// Takes `together` rows at a time, so that the sums are loaded and stored less often.
INLINE int64_t add_rows(const pd_strip *job, int64_t first, int together, int64_t a_step,
                        int64_t b_step) {
    const pd_strip strip = *job;
    wide_entry *restrict sums = strip.c;
    for (; first + together <= strip.rows; first += together) {
        const entry *restrict a = (const entry *)strip.a + first * strip.row[PD_A];
        const entry *restrict b = (const entry *)strip.b + first * strip.row[PD_B];
        INDEPENDENT
        for (int64_t j = 0; j < strip.count; j++) {
            wide_entry sum = sums[j];
            UNROLLED
            for (int i = 0; i < together; i++)
                sum += wide_product(a[i * strip.row[PD_A] + j * a_step],
                                    b[i * strip.row[PD_B] + j * b_step], strip.conjugate_b);
            sums[j] = sum;
        }
    }
    return first;
}

INLINE void add_all_rows(const pd_strip *strip, int64_t a_step, int64_t b_step) {
    add_rows(strip, add_rows(strip, 0, 4, a_step, b_step), 1, a_step, b_step);
}

#if PD_PARTS == 2
// Contiguous entries add as twice as many real ones.
static void add_plain_rows(const pd_strip *strip) {
    if (strip->step[PD_A] == 1) {
        pd_strip reals = *strip;
        reals.count *= 2;
        reals.row[PD_A] *= 2;
        pd_kernels_for(PD_REAL_BYTES == 4 ? POLYAD_F32 : POLYAD_F64)->sum_across_rows(&reals);
        return;
    }
    wide_entry *sums = strip->c;
    for (int64_t i = 0; i < strip->rows; i++)
        for (int64_t j = 0; j < strip->count; j++)
            sums[j] += ((const entry *)strip->a)[i * strip->row[PD_A] + j * strip->step[PD_A]];
}
#endif

static void sum_across_rows(const pd_strip *strip) {
#if PD_PARTS == 2
    if (is_plain_sum(strip)) {
        add_plain_rows(strip);
        return;
    }
#endif
    if (strip->step[PD_A] == 1 && strip->step[PD_B] == 0)
        add_all_rows(strip, 1, 0);
    else if (strip->step[PD_A] == 1 && strip->step[PD_B] == 1)
        add_all_rows(strip, 1, 1);
    else
        add_all_rows(strip, strip->step[PD_A], strip->step[PD_B]);
}

#if PD_PARTS == 1
static double add_differences(const void *a, const void *b, int64_t count, double unit,
                              double *sums) {
    wide_vector squares = {0};
    double rest = 0;
    int64_t j = 0;
    for (; j + WIDE_LANES <= count; j += WIDE_LANES) {
        const wide_vector difference =
            load_wide((const real *)a + j) - load_wide((const real *)b + j);
        store(sums + j, (vector)((wide_vector)load(sums + j) + difference));
        squares += (difference * unit) * (difference * unit);
    }
    for (; j < count; j++) {
        const double difference = (double)((const real *)a)[j] - ((const real *)b)[j];
        sums[j] += difference;
        rest += (difference * unit) * (difference * unit);
    }
    return sum_lanes(squares) + rest;
}
#endif
