// Element-wise loops that turn on the entries' magnitudes: moduli, complex quotients and closeness.
// A vector holds only real or only imaginary parts, so that each lane makes its own choices.
#pragma once

#include "tensor/kernels/elementwise.h"

// Between SMALL and LARGE a square is a normal number. SHRINK and GROW bring all else there.
#if PD_REAL_BYTES == 4
static const real SMALL = 0x1p-50F, LARGE = 0x1p50F, SHRINK = 0x1p-80F, GROW = 0x1p100F;
static const real LEAST_NORMAL = FLT_MIN, MOST_FINITE = FLT_MAX;
#else
static const real SMALL = 0x1p-500, LARGE = 0x1p500, SHRINK = 0x1p-600, GROW = 0x1p600;
static const real LEAST_NORMAL = DBL_MIN, MOST_FINITE = DBL_MAX;
#endif
static const real UNBOUNDED = __builtin_inff();

typedef struct {
    vector re, im;
} split_vector;

#define REAL_PARTS(lane) (2L * (lane))
#define IMAGINARY_PARTS(lane) (2L * (lane) + 1)
#define FIRST_PAIRS(lane) ((lane) / 2 + (lane) % 2 * REAL_LANES)
#define LAST_PAIRS(lane) (FIRST_PAIRS(lane) + REAL_LANES / 2)

// Up to REAL_LANES entries of one or two parts. Spare lanes repeat the first entry.
INLINE split_vector load_split(const real *from, int64_t parts, int64_t step, int64_t count) {
    if (step == 1 && count == REAL_LANES) {
        const vector first = load(from);
        if (parts == 1)
            return (split_vector){.re = first};
        const vector last = load(from + REAL_LANES);
        return (split_vector){SHUFFLE(first, last, REAL_PARTS),
                              SHUFFLE(first, last, IMAGINARY_PARTS)};
    }
    if (VECTOR_BYTES > 16 && step == 1 && parts == 1) {
        const vector lanes = {EACH_LANE(SAME_LANE)};
        const vector part = load_part(from, first_lanes(count));
        return (split_vector){.re = choose(lanes < (real)count, part, *from - (vector){0})};
    }
#define GATHERED(lane) from[(lane) < count ? step * parts * (lane) : 0]
    split_vector value = {.re = {EACH_LANE(GATHERED)}};
    if (parts == 2) {
        from++;
        value.im = (vector){EACH_LANE(GATHERED)};
    }
#undef GATHERED
    return value;
}

INLINE void store_split(real *to, int64_t parts, int64_t step, int64_t count, split_vector value) {
    if (step != 1 || count != REAL_LANES) {
        UNROLLED
        for (int64_t lane = 0; lane < REAL_LANES; lane++) {
            if (lane >= count)
                break;
            to[lane * step * parts] = value.re[lane];
            if (parts == 2)
                to[lane * step * parts + 1] = value.im[lane];
        }
    } else if (parts == 1) {
        store(to, value.re);
    } else {
        store(to, SHUFFLE(value.re, value.im, FIRST_PAIRS));
        store(to + REAL_LANES, SHUFFLE(value.re, value.im, LAST_PAIRS));
    }
}

INLINE vector unsigned_lanes(vector x) {
    return (vector)((bit_vector)x & (~(lane_bits)0 >> 1));
}

INLINE vector in_each_lane(real value) {
    return value - (vector){0};
}

// As hypot: infinite if either part is, even beside NaN.
INLINE vector modulus_of(split_vector z, int64_t parts) {
    const vector re = unsigned_lanes(z.re);
    if (parts == 1)
        return re;
    const vector im = unsigned_lanes(z.im);
    const vector major = larger(re, im);
    const vector one = in_each_lane(1);
    const vector unit = choose(major > LARGE, one * SHRINK, choose(major < SMALL, one * GROW, one));
    const vector back = choose(major > LARGE, one / SHRINK, choose(major < SMALL, one / GROW, one));
    const vector root = root_of((re * unit) * (re * unit) + (im * unit) * (im * unit)) * back;
    return choose((re == UNBOUNDED) | (im == UNBOUNDED), in_each_lane(UNBOUNDED), root);
}

// Smith (1962): with r = d / c and |d| <= |c|, (a + bi) / (c + di) = (a + br + (b - ar) i) / (c +
// dr). Both numbers are first scaled if a sum or the reciprocal could overflow.
INLINE split_vector quotient_of(split_vector x, split_vector y) {
    const vector one = in_each_lane(1);
    const vector y_size = larger(unsigned_lanes(y.re), unsigned_lanes(y.im));
    const vector size = larger(larger(unsigned_lanes(x.re), unsigned_lanes(x.im)), y_size);
    const vector unit =
        choose(y_size < LEAST_NORMAL, one * GROW, choose(size > MOST_FINITE / 8, one / 8, one));
    const index_vector is_flat = unsigned_lanes(y.re) >= unsigned_lanes(y.im);
    const vector a = choose(is_flat, x.re, x.im) * unit;
    const vector b = choose(is_flat, x.im, x.re) * unit;
    const vector c = choose(is_flat, y.re, y.im) * unit;
    const vector d = choose(is_flat, y.im, y.re) * unit;
    const vector r = d / c;
    const vector reciprocal = 1 / (c + d * r);
    const index_vector is_by_zero = (y.re == 0) & (y.im == 0);
    return (split_vector){
        choose(is_by_zero, x.re * UNBOUNDED, (a + b * r) * reciprocal),
        choose(is_by_zero, x.im * UNBOUNDED, choose(is_flat, b - a * r, a * r - b) * reciprocal)};
}

INLINE index_vector nan_lanes(vector x) {
    return ~(x <= UNBOUNDED);
}

// |x - y| <= absolute + relative |y| for a finite y, or x = y.
INLINE index_vector close_lanes(split_vector x, split_vector y, const pd_closeness *closeness) {
    const vector distance = modulus_of((split_vector){x.re - y.re, x.im - y.im}, PD_PARTS);
    const vector bound =
        (real)closeness->absolute + (real)closeness->relative * modulus_of(y, PD_PARTS);
    index_vector close = (distance <= bound) & (unsigned_lanes(y.re) < UNBOUNDED);
    if (PD_PARTS == 2)
        close &= unsigned_lanes(y.im) < UNBOUNDED;
    close |= PD_PARTS == 2 ? (x.re == y.re) & (x.im == y.im) : x.re == y.re;
    if (closeness->nans_match)
        close |= (nan_lanes(x.re) | nan_lanes(x.im)) & (nan_lanes(y.re) | nan_lanes(y.im));
    return close;
}

INLINE int64_t offset_in(const pd_strip *strip, int operand, int64_t row, int64_t column) {
    return row * strip->row[operand] + column * strip->step[operand];
}

INLINE split_vector load_operand(const pd_strip *strip, int operand, int64_t parts, int64_t row,
                                 int64_t column, int64_t count) {
    const real *data = operand == PD_A ? strip->a : strip->b;
    return load_split(data + parts * offset_in(strip, operand, row, column), parts,
                      strip->step[operand], count);
}

INLINE index_vector close_at(const pd_strip *strip, const pd_closeness *closeness, int64_t row,
                             int64_t column, int64_t count) {
    return close_lanes(load_operand(strip, PD_A, PD_PARTS, row, column, count),
                       load_operand(strip, PD_B, PD_PARTS, row, column, count), closeness);
}

static bool are_close(const pd_strip *strip, const pd_closeness *closeness) {
    index_vector close = ~(index_vector){0};
    for (int64_t i = 0; i < strip->rows; i++) {
        int64_t j = 0;
        for (; j + REAL_LANES <= strip->count; j += REAL_LANES)
            close &= close_at(strip, closeness, i, j, REAL_LANES);
        if (j < strip->count)
            close &= close_at(strip, closeness, i, j, strip->count - j);
    }
    return !any_lane(~close);
}

// A complex type's quotients, or a real type's moduli of complex numbers.
INLINE void map_split_at(const pd_strip *strip, int64_t row, int64_t column, int64_t count) {
    const split_vector a = load_operand(strip, PD_A, 2, row, column, count);
    const split_vector c = PD_PARTS == 2
                               ? quotient_of(a, load_operand(strip, PD_B, 2, row, column, count))
                               : (split_vector){.re = modulus_of(a, 2)};
    store_split((real *)strip->c + PD_PARTS * offset_in(strip, PD_C, row, column), PD_PARTS,
                strip->step[PD_C], count, c);
}

INLINE void map_split(const pd_strip *job) {
    const pd_strip strip = *job;
    for (int64_t i = 0; i < strip.rows; i++) {
        int64_t j = 0;
        for (; j + REAL_LANES <= strip.count; j += REAL_LANES)
            map_split_at(&strip, i, j, REAL_LANES);
        if (j < strip.count)
            map_split_at(&strip, i, j, strip.count - j);
    }
}

#if PD_PARTS == 2
static void divide(const pd_strip *strip) {
    map_split(strip);
}
#else
static void divide(const pd_strip *strip) {
    map(PD_DIVIDE, strip);
}

static void absolute(const pd_strip *strip) {
    map(PD_ABSOLUTE, strip);
}

static void modulus(const pd_strip *strip) {
    map_split(strip);
}
#endif
