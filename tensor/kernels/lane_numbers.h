// A real or complex double in each lane, and arrays of them.
#pragma once

#include "tensor/kernels/vector.h"

// The imaginary parts of real numbers are zeros that the compiler drops.
#if PD_PARTS == 2
typedef struct {
    vector re, im;
} number;

INLINE number number_of(vector re, vector im) {
    return (number){.re = re, .im = im};
}

INLINE vector imaginary_part(number a) {
    return a.im;
}

#define IF_COMPLEX(term) term
#else
typedef struct {
    vector re;
} number;

INLINE number number_of(vector re, vector im) {
    (void)im;
    return (number){.re = re};
}

INLINE vector imaginary_part(number a) {
    (void)a;
    return (vector){0};
}

#define IF_COMPLEX(term)
#endif

INLINE vector all(double value) {
    return value - (vector){0};
}

INLINE number real_number(vector re) {
    return number_of(re, all(0));
}

INLINE vector absolute(vector x) {
    return (vector)((index_vector)x & INT64_MAX);
}

INLINE number either(index_vector condition, number a, number b) {
    return number_of(choose(condition, a.re, b.re),
                     choose(condition, imaginary_part(a), imaginary_part(b)));
}

INLINE number conjugated(number a) {
    return number_of(a.re, -imaginary_part(a));
}

INLINE number negated(number a) {
    return number_of(-a.re, -imaginary_part(a));
}

INLINE number plus(number a, number b) {
    return number_of(a.re + b.re, imaginary_part(a) + imaginary_part(b));
}

INLINE number scaled(vector factor, number a) {
    return number_of(factor * a.re, factor * imaginary_part(a));
}

INLINE number times(number a, number b) {
    return number_of(a.re * b.re IF_COMPLEX(-a.im * b.im),
                     a.re * imaginary_part(b) + imaginary_part(a) * b.re);
}

// c + a b
INLINE number plus_times(number c, number a, number b) {
    return number_of(c.re + a.re * b.re IF_COMPLEX(-a.im * b.im),
                     imaginary_part(c) + a.re * imaginary_part(b) + imaginary_part(a) * b.re);
}

INLINE vector squared(number a) {
    return a.re * a.re IF_COMPLEX(+a.im * a.im);
}

// |re| + |im|, which needs no root and cannot underflow.
INLINE vector size_of(number a) {
    return absolute(a.re) IF_COMPLEX(+absolute(a.im));
}

INLINE vector modulus(number a) {
    return PD_PARTS == 2 ? square_root(squared(a)) : absolute(a.re);
}

INLINE number reciprocal(number a) {
    return PD_PARTS == 2 ? scaled(1 / squared(a), conjugated(a)) : real_number(1 / a.re);
}

// The sum of conj(x) y.
INLINE number inner(int64_t count, const number *x, const number *y) {
    number sum = times(conjugated(x[0]), y[0]);
    for (int64_t i = 1; i < count; i++)
        sum = plus(sum, times(conjugated(x[i]), y[i]));
    return sum;
}

// y += factor x
INLINE void add_multiple(int64_t count, number factor, const number *x, number *y) {
    for (int64_t i = 0; i < count; i++)
        y[i] = plus_times(y[i], factor, x[i]);
}

INLINE void scale_all(int64_t count, int64_t step, vector factor, number *x) {
    for (int64_t i = 0; i < count; i++)
        x[i * step] = scaled(factor, x[i * step]);
}

INLINE void exchange(index_vector condition, int64_t count, number *x, number *y) {
    for (int64_t i = 0; i < count; i++) {
        const number first = x[i];
        x[i] = either(condition, y[i], first);
        y[i] = either(condition, first, y[i]);
    }
}

// `count` lines of `length` entries, with ones on the diagonal.
INLINE void set_identity(int64_t count, int64_t length, number *x) {
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < length; j++)
            x[i * length + j] = real_number(all(i == j));
}

// The ratio of the highest to the lowest.
INLINE vector spread_of(int64_t count, const vector *x) {
    vector lowest = x[0];
    vector highest = x[0];
    for (int64_t i = 1; i < count; i++) {
        lowest = smaller(lowest, x[i]);
        highest = larger(highest, x[i]);
    }
    return highest / lowest;
}

// The inverse of the largest power of two that is at most x.
INLINE vector inverse_power(vector x) {
    return (vector)((UINT64_C(2046) << 52) - ((bit_vector)x & (UINT64_C(2047) << 52)));
}

// Scales by the power of two that brings the largest entry near 1, and gives that factor. Entries
// near the ends of the range of doubles are not sound.
INLINE vector normalize(int64_t count, int64_t step, number *x, index_vector *is_sound) {
    vector largest = {0};
    for (int64_t i = 0; i < count; i++)
        largest = larger(largest, size_of(x[i * step]));
    *is_sound &= (largest > 1e-280) & (largest < 1e280);
    const vector factor = inverse_power(largest);
    scale_all(count, step, factor, x);
    return factor;
}
