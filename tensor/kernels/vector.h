// The element and vector types of one build of the kernels. All that depends on the instruction
// set is here.
#pragma once

#include "tensor/base/integers.h"
#include "tensor/kernels/kernels.h"

#include <string.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

#if defined(__AVX512F__)
#define VECTOR_BYTES 64L
#elif defined(__AVX2__)
#define VECTOR_BYTES 32L
#else
#define VECTOR_BYTES 16L
#endif

// A tile takes three quarters of the registers.
#if defined(__AVX512F__) || defined(__aarch64__)
#define TILE_ROWS 8
#else
#define TILE_ROWS 4
#endif

#if PD_REAL_BYTES == 4
typedef float real;
typedef int32_t lane_index;
typedef uint32_t lane_bits;
typedef float complex complex_entry;
#else
typedef double real;
typedef int64_t lane_index;
typedef uint64_t lane_bits;
typedef double complex complex_entry;
#endif

#if PD_PARTS == 2
typedef complex_entry entry;
typedef double complex wide_entry;
#else
typedef real entry;
typedef double wide_entry;
#endif

#define REAL_LANES (VECTOR_BYTES / PD_REAL_BYTES)
#define LANES (REAL_LANES / PD_PARTS)
#define WIDE_LANES (VECTOR_BYTES / 8)

typedef real vector __attribute__((vector_size(VECTOR_BYTES)));
typedef lane_index index_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef lane_bits bit_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef double wide_vector __attribute__((vector_size(VECTOR_BYTES)));

// f(0), f(1), ... for each real lane.
#if REAL_LANES == 2
#define EACH_LANE(f) f(0), f(1)
#elif REAL_LANES == 4
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
#elif REAL_LANES == 8
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define EACH_LANE(f)                                                                               \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), \
        f(15)
#endif

#if WIDE_LANES == 2
#define EACH_WIDE_LANE(f) f(0), f(1)
#elif WIDE_LANES == 4
#define EACH_WIDE_LANE(f) f(0), f(1), f(2), f(3)
#else
#define EACH_WIDE_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#endif

#ifdef __clang__
#define INDEPENDENT
#define SHUFFLE(x, y, f) __builtin_shufflevector(x, y, EACH_LANE(f))
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#define SHUFFLE(x, y, f) __builtin_shuffle(x, y, (index_vector){EACH_LANE(f)})
#endif

#define SAME_LANE(lane) (lane)
#define OTHER_PART(lane) ((lane) ^ 1)
#define ALTERNATING_SIGN(lane) ((lane) % 2 ? -1 : 1)

INLINE vector load(const void *from) {
    vector value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void store(void *to, vector value) {
    memcpy(to, &value, sizeof value);
}

INLINE vector choose(index_vector condition, vector if_true, vector if_false) {
    return (vector)(((index_vector)if_true & condition) | ((index_vector)if_false & ~condition));
}

// choose(x >= limit, ...), which gcc would otherwise spell out in three instructions.
INLINE vector choose_from(vector x, real limit, vector if_true, vector if_false) {
#if VECTOR_BYTES == 64 && PD_REAL_BYTES == 4
    return _mm512_mask_mov_ps(if_false, _mm512_cmp_ps_mask(x, _mm512_set1_ps(limit), _CMP_GE_OQ),
                              if_true);
#elif VECTOR_BYTES == 64
    return _mm512_mask_mov_pd(if_false, _mm512_cmp_pd_mask(x, _mm512_set1_pd(limit), _CMP_GE_OQ),
                              if_true);
#elif VECTOR_BYTES == 32
    return PD_REAL_BYTES == 4
               ? (vector)_mm256_blendv_ps((__m256)if_true, (__m256)if_false, (__m256)(x - limit))
               : (vector)_mm256_blendv_pd((__m256d)if_true, (__m256d)if_false,
                                          (__m256d)(x - limit));
#else
    return choose(x >= limit, if_true, if_false);
#endif
}

// WIDE_LANES reals, as doubles.
INLINE wide_vector load_wide(const void *from) {
#if VECTOR_BYTES == 64 && PD_REAL_BYTES == 4
    return _mm512_cvtps_pd(_mm256_loadu_ps(from)); // gcc splits the generic form in two
#else
    real narrow __attribute__((vector_size(WIDE_LANES * sizeof(real))));
    memcpy(&narrow, from, sizeof narrow);
    return __builtin_convertvector(narrow, wide_vector);
#endif
}

INLINE double sum_lanes(wide_vector value) {
#if VECTOR_BYTES == 64
    return _mm512_reduce_add_pd(value);
#elif VECTOR_BYTES == 32
    return (value[0] + value[2]) + (value[1] + value[3]);
#else
    return value[0] + value[1];
#endif
}

INLINE bool any_lane(index_vector condition) {
#if VECTOR_BYTES == 64
    return _mm512_test_epi32_mask((__m512i)condition, (__m512i)condition) != 0;
#elif VECTOR_BYTES == 32
    return _mm256_movemask_ps((__m256)condition) != 0;
#else
    uint64_t halves[2];
    memcpy(halves, &condition, sizeof halves);
    return (halves[0] | halves[1]) != 0;
#endif
}

INLINE wide_vector square_root(wide_vector value) {
#if VECTOR_BYTES == 64
    return _mm512_sqrt_pd(value);
#elif VECTOR_BYTES == 32
    return _mm256_sqrt_pd(value);
#else
    return (wide_vector){__builtin_sqrt(value[0]), __builtin_sqrt(value[1])};
#endif
}

INLINE vector root_of(vector value) {
#if PD_REAL_BYTES == 8
    return square_root(value);
#elif VECTOR_BYTES == 64
    return _mm512_sqrt_ps(value);
#elif VECTOR_BYTES == 32
    return _mm256_sqrt_ps(value);
#else
    return (vector){__builtin_sqrtf(value[0]), __builtin_sqrtf(value[1]), __builtin_sqrtf(value[2]),
                    __builtin_sqrtf(value[3])};
#endif
}

// These two give y if either is NaN.
INLINE vector larger(vector x, vector y) {
#if VECTOR_BYTES == 64
    return PD_REAL_BYTES == 4 ? (vector)_mm512_max_ps((__m512)x, (__m512)y)
                              : (vector)_mm512_max_pd((__m512d)x, (__m512d)y);
#elif VECTOR_BYTES == 32
    return PD_REAL_BYTES == 4 ? (vector)_mm256_max_ps((__m256)x, (__m256)y)
                              : (vector)_mm256_max_pd((__m256d)x, (__m256d)y);
#else
    return choose(x > y, x, y);
#endif
}

INLINE vector smaller(vector x, vector y) {
#if VECTOR_BYTES == 64
    return PD_REAL_BYTES == 4 ? (vector)_mm512_min_ps((__m512)x, (__m512)y)
                              : (vector)_mm512_min_pd((__m512d)x, (__m512d)y);
#elif VECTOR_BYTES == 32
    return PD_REAL_BYTES == 4 ? (vector)_mm256_min_ps((__m256)x, (__m256)y)
                              : (vector)_mm256_min_pd((__m256d)x, (__m256d)y);
#else
    return choose(x < y, x, y);
#endif
}

// Selects the first `count` entries, 0 to LANES. Memory past them is never touched.
#if VECTOR_BYTES == 64
typedef unsigned lane_mask;

INLINE lane_mask first_lanes(int64_t count) {
    return (1U << (count * PD_PARTS)) - 1;
}

INLINE vector load_part(const void *from, lane_mask mask) {
    return PD_REAL_BYTES == 4 ? (vector)_mm512_maskz_loadu_ps((__mmask16)mask, from)
                              : (vector)_mm512_maskz_loadu_pd((__mmask8)mask, from);
}

INLINE void store_part(void *to, lane_mask mask, vector value) {
    if (PD_REAL_BYTES == 4)
        _mm512_mask_storeu_ps(to, (__mmask16)mask, (__m512)value);
    else
        _mm512_mask_storeu_pd(to, (__mmask8)mask, (__m512d)value);
}

// Stores or adds `count` entries of the vector, from its entry `first` on.
INLINE void store_lanes(entry *to, int64_t first, int64_t count, vector value, bool add) {
    const lane_mask mask = first_lanes(count) << (first * PD_PARTS);
    store_part(to - first, mask, add ? value + load_part(to - first, mask) : value);
}
#else
typedef lane_index lane_mask;

INLINE lane_mask first_lanes(int64_t count) {
    return (lane_mask)(count * PD_PARTS);
}

INLINE vector load_part(const void *from, lane_mask mask) {
#if VECTOR_BYTES == 32
    return (vector)_mm256_maskload_ps(from, (__m256i)((index_vector){EACH_LANE(SAME_LANE)} < mask));
#else
    vector value = {0};
    UNROLLED
    for (int lane = 0; lane < REAL_LANES; lane++)
        if (lane < mask)
            value[lane] = ((const real *)from)[lane];
    return value;
#endif
}

// Without optimization, gcc checks the moves of a count of 0 in branches that it cannot take.
#if __GNUC__ >= 11 && !defined(__OPTIMIZE__)
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif

// Two moves that may overlap cover any count from `size` bytes to twice that.
INLINE void move_ends(const entry *from, entry *to, int64_t count, int64_t size) {
    memcpy(to, from, (size_t)size);
    memcpy((char *)(to + count) - size, (const char *)(from + count) - size, (size_t)size);
}

INLINE void store_lanes(entry *to, int64_t first, int64_t count, vector value, bool add) {
    entry lanes[LANES];
    store(lanes, value);

    if (add)
        for (int64_t i = 0; i < count; i++)
            to[i] += lanes[first + i];
    else if (LANES > 1 && count >= LANES / 2)
        move_ends(lanes + first, to, count, VECTOR_BYTES / 2);
    else if (LANES > 4 && count >= LANES / 4)
        move_ends(lanes + first, to, count, VECTOR_BYTES / 4);
    else if (count > 0)
        *to = lanes[first];
}

INLINE void store_part(void *to, lane_mask mask, vector value) {
    store_lanes(to, 0, mask / PD_PARTS, value, false);
}
#endif

// Stores past the caches, at an aligned address. end_streams() orders such stores.
INLINE void stream(void *to, vector value) {
#if VECTOR_BYTES == 64
    _mm512_stream_ps(to, (__m512)value);
#elif VECTOR_BYTES == 32
    _mm256_stream_ps(to, (__m256)value);
#elif defined(__SSE2__)
    _mm_stream_ps(to, (__m128)value);
#else
    store(to, value);
#endif
}

INLINE void end_streams(void) {
#ifdef __SSE2__
    _mm_sfence();
#endif
}
