// Loops that compute each entry from the entries at the same indices.
#pragma once

#include "tensor/kernels/vector.h"

#if PD_PARTS == 2
INLINE entry from_parts(real re, real im) {
    entry value;
    __real__ value = re;
    __imag__ value = im;
    return value;
}

// C's own complex product calls a library routine to sort out infinities.
INLINE entry times(entry x, entry y) {
    return from_parts(__real__ x * __real__ y - __imag__ x * __imag__ y,
                      __real__ x * __imag__ y + __imag__ x * __real__ y);
}

INLINE bool is_nan(entry x) {
    return __builtin_isunordered(__real__ x, __imag__ x);
}

INLINE entry conjugated(entry x) {
    return from_parts(__real__ x, -__imag__ x);
}
#else
INLINE entry times(entry x, entry y) {
    return x * y;
}

INLINE bool is_nan(entry x) {
    return __builtin_isnan(x);
}

INLINE entry conjugated(entry x) {
    return x;
}
#endif

INLINE entry compute(pd_elementwise operation, const pd_strip *strip, int64_t a_at, int64_t b_at) {
    const entry *a = strip->a;
    const entry *b = strip->b;
    switch (operation) {
    case PD_FROM_F32:
        return (entry)((const float *)strip->a)[a_at];
    case PD_FROM_F64:
        return (entry)((const double *)strip->a)[a_at];
    case PD_FROM_C64:
        return (entry)((const float complex *)strip->a)[a_at];
    case PD_FROM_C128:
        return (entry)((const double complex *)strip->a)[a_at];
    case PD_CONJUGATE:
        return conjugated(a[a_at]);
    case PD_KNOWN:
        return is_nan(a[a_at]) ? 0 : a[a_at];
    case PD_IS_KNOWN:
        return is_nan(a[a_at]) ? 0 : 1;
    case PD_SCALE:
        return times((entry)strip->alpha, a[a_at]);
    case PD_COMBINE:
        return times((entry)strip->alpha, a[a_at]) + times((entry)strip->beta, b[b_at]);
    case PD_ADD:
        return a[a_at] + b[b_at];
    case PD_SUBTRACT:
        return a[a_at] - b[b_at];
#if PD_PARTS == 1
    case PD_DIVIDE:
        return a[a_at] / b[b_at];
    case PD_ABSOLUTE:
        return (entry)__builtin_fabs(a[a_at]);
#endif
    default:
        return times(a[a_at], b[b_at]);
    }
}

INLINE void map_with_steps(pd_elementwise operation, const pd_strip *job, int64_t a_step,
                           int64_t b_step, int64_t c_step) {
    const pd_strip strip = *job; // a private copy, which no store can alias
    for (int64_t i = 0; i < strip.rows; i++) {
        entry *c = (entry *)strip.c + i * strip.row[PD_C];
        const int64_t a_start = i * strip.row[PD_A];
        const int64_t b_start = i * strip.row[PD_B];
        INDEPENDENT
        for (int64_t j = 0; j < strip.count; j++) {
            const entry value =
                compute(operation, &strip, a_start + j * a_step, b_start + j * b_step);
            c[j * c_step] = operation == PD_MULTIPLY_ADD ? c[j * c_step] + value : value;
        }
    }
}

#define LONG_COPY 8192 // entries, which the C library can write without reading their lines first
#define OWN_COPY (PD_FROM_F32 + (PD_REAL_BYTES == 8) + 2 * (PD_PARTS == 2))

// Contiguous and repeated operands get loops of their own, which vectorize. So does taking a column
// of a narrow matrix.
INLINE void map(pd_elementwise operation, const pd_strip *strip) {
    pd_strip turned;
    if (strip->count <= 3 && strip->rows >= 16 &&
        strip->row[PD_C] != 0) { // long loops start less often
        turned = *strip;
        turned.rows = strip->count;
        turned.count = strip->rows;
        memcpy(turned.row, strip->step, sizeof turned.row);
        memcpy(turned.step, strip->row, sizeof turned.step);
        strip = &turned;
    }
    const int64_t a_step = strip->step[PD_A];
    const int64_t b_step = operation >= PD_COMBINE ? strip->step[PD_B] : 1;
    const int64_t c_step = strip->step[PD_C];
    if (operation == OWN_COPY && c_step == 1 && a_step == 1 && strip->count >= LONG_COPY)
        for (int64_t i = 0; i < strip->rows; i++)
            memmove((entry *)strip->c + i * strip->row[PD_C],
                    (const entry *)strip->a + i * strip->row[PD_A],
                    (size_t)strip->count * sizeof(entry));
    else if (c_step == 1 && a_step == 1 && b_step == 1)
        map_with_steps(operation, strip, 1, 1, 1);
    else if (c_step == 1 && a_step == 0 && b_step == 1)
        map_with_steps(operation, strip, 0, 1, 1);
    else if (c_step == 1 && a_step == 1 && b_step == 0)
        map_with_steps(operation, strip, 1, 0, 1);
    else if (operation == OWN_COPY && c_step == 1 && a_step == 2)
        map_with_steps(operation, strip, 2, 1, 1);
    else if (operation == OWN_COPY && c_step == 1 && a_step == 3)
        map_with_steps(operation, strip, 3, 1, 1);
    else if (operation == OWN_COPY && c_step == 1 && a_step == 4)
        map_with_steps(operation, strip, 4, 1, 1);
    else if (operation >= PD_COMBINE && c_step == 1 && b_step == 1)
        map_with_steps(operation, strip, a_step, 1, 1);
    else if (operation >= PD_COMBINE && c_step == 1 && a_step == 1)
        map_with_steps(operation, strip, 1, b_step, 1);
    else
        map_with_steps(operation, strip, a_step, b_step, c_step);
}

static void from_f32(const pd_strip *strip) {
    map(PD_FROM_F32, strip);
}

static void from_f64(const pd_strip *strip) {
    map(PD_FROM_F64, strip);
}

static void from_c64(const pd_strip *strip) {
    map(PD_FROM_C64, strip);
}

static void from_c128(const pd_strip *strip) {
    map(PD_FROM_C128, strip);
}

static void conjugate(const pd_strip *strip) {
    map(PD_CONJUGATE, strip);
}

static void known(const pd_strip *strip) {
    map(PD_KNOWN, strip);
}

static void is_known(const pd_strip *strip) {
    map(PD_IS_KNOWN, strip);
}

static void scale(const pd_strip *strip) {
    map(PD_SCALE, strip);
}

static void add(const pd_strip *strip) {
    map(PD_ADD, strip);
}

static void subtract(const pd_strip *strip) {
    map(PD_SUBTRACT, strip);
}

// A complex 1 times an infinite entry would be NaN in part.
static void combine(const pd_strip *strip) {
    if (strip->alpha == 1 && strip->beta == 1)
        add(strip);
    else
        map(PD_COMBINE, strip);
}

static void multiply(const pd_strip *strip) {
    map(PD_MULTIPLY, strip);
}

static void multiply_add(const pd_strip *strip) {
    map(PD_MULTIPLY_ADD, strip);
}

static void ramp(const pd_strip *job, int64_t first) {
    const pd_strip strip = *job;
    entry *c = strip.c;
    for (int j = 0; j < (int)strip.count; j++) // an int converts in vectors on every processor
        c[j * strip.step[PD_C]] =
            (entry)((wide_entry)strip.alpha + ((double)first + j) * (wide_entry)strip.beta);
}
