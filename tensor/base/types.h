// Facts about element types, and single entries of any type.
#pragma once

#include <polyad/tensor/dense.h>

#include <complex.h>
#include <float.h>

#undef I // the papers use the letter for a count

typedef double complex pd_scalar;

static inline pd_scalar pd_complex(double real, double imaginary) {
    const union {
        double parts[2];
        pd_scalar value;
    } number = {.parts = {real, imaginary}};
    return number.value;
}

static inline pd_scalar pd_scalar_of(polyad_scalar value) {
    return pd_complex(value.re, value.im);
}

static inline polyad_scalar pd_public_scalar(pd_scalar value) {
    return (polyad_scalar){creal(value), cimag(value)};
}

static inline double pd_squared_magnitude(pd_scalar value) {
    return creal(value) * creal(value) + cimag(value) * cimag(value);
}

static inline bool pd_is_type(polyad_type type) {
    return type >= POLYAD_F32 && type <= POLYAD_C128;
}

static inline bool pd_is_complex(polyad_type type) {
    return type == POLYAD_C64 || type == POLYAD_C128;
}

static inline bool pd_is_single(polyad_type type) {
    return type == POLYAD_F32 || type == POLYAD_C64;
}

// Real numbers in one entry.
static inline int64_t pd_parts(polyad_type type) {
    return pd_is_complex(type) ? 2 : 1;
}

static inline int64_t pd_bytes(polyad_type type) {
    return pd_parts(type) * (pd_is_single(type) ? 4 : 8);
}

static inline polyad_type pd_real_type(polyad_type type) {
    return pd_is_single(type) ? POLYAD_F32 : POLYAD_F64;
}

// The type of long sums and small matrices.
static inline polyad_type pd_double_type(polyad_type type) {
    return pd_is_complex(type) ? POLYAD_C128 : POLYAD_F64;
}

static inline double pd_epsilon(polyad_type type) {
    return pd_is_single(type) ? FLT_EPSILON : DBL_EPSILON;
}

// The address `entries` entries after `data`.
static inline void *pd_advance(polyad_type type, const void *data, int64_t entries) {
    return (char *)data + entries * pd_bytes(type);
}

static inline pd_scalar pd_get(polyad_type type, const void *data, int64_t offset) {
    switch (type) {
    case POLYAD_F32:
        return ((const float *)data)[offset];
    case POLYAD_F64:
        return ((const double *)data)[offset];
    case POLYAD_C64:
        return ((const float complex *)data)[offset];
    default:
        return ((const double complex *)data)[offset];
    }
}

static inline void pd_set(polyad_type type, void *data, int64_t offset, pd_scalar value) {
    switch (type) {
    case POLYAD_F32:
        ((float *)data)[offset] = (float)creal(value);
        break;
    case POLYAD_F64:
        ((double *)data)[offset] = creal(value);
        break;
    case POLYAD_C64:
        ((float complex *)data)[offset] = (float complex)value;
        break;
    default:
        ((double complex *)data)[offset] = value;
    }
}
