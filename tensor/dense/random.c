#include "tensor/dense/random.h"

#include "tensor/base/threads.h"
#include "tensor/dense/check.h"

#include <math.h>

enum {
    BATCH = 256
};

// SplitMix64 (Steele, Lea and Flood 2014).
static uint64_t mix(uint64_t z) {
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

static uint64_t bits_at(uint64_t key, uint64_t counter) {
    return mix(key + (counter + 1) * UINT64_C(0x9e3779b97f4a7c15));
}

uint64_t pd_random_stream(uint64_t seed, uint64_t index) {
    return bits_at(mix(~seed), index);
}

// The polar method (Marsaglia and Bray 1964), on a sequence of the pair's own: for (x, y) uniform
// in the unit disc, (x, y) sqrt(-2 log(square) / square) are two independent normal values.
static void normal_pair(uint64_t key, uint64_t pair, double deviation, double *values) {
    for (uint64_t bits = bits_at(key, pair);; bits = bits_at(bits, 1)) {
        const double x = (double)(int64_t)bits * 0x1p-63;
        const double y = (double)(int64_t)bits_at(bits, 0) * 0x1p-63;
        const double square = x * x + y * y;
        if (square < 1 && square > 0) {
            const double factor = deviation * sqrt(-2 * log(square) / square);
            values[0] = x * factor;
            values[1] = y * factor;
            return;
        }
    }
}

typedef struct {
    uint64_t key;
    bool is_normal;
    const polyad_tensor *out;
    pd_nest nest; // in row-major order
    int64_t size, pieces;
} generation;

// The entries from `first`, which is even, in double precision.
static void draw_batch(const generation *job, int64_t first, int64_t count, double *values) {
    const polyad_type type = job->out->type;
    const uint64_t start = (uint64_t)(first * pd_parts(type));
    const int digits = pd_is_single(type) ? FLT_MANT_DIG : DBL_MANT_DIG; // so none rounds up to 1
    const double unit = ldexp(1, -digits);
    for (int64_t i = 0; !job->is_normal && i < count * pd_parts(type); i++)
        values[i] =
            (double)(int64_t)(bits_at(job->key, start + (uint64_t)i) >> (64 - digits)) * unit;
    for (int64_t i = 0; job->is_normal && i < count * pd_parts(type); i += 2)
        normal_pair(job->key, (start + (uint64_t)i) / 2, pd_is_complex(type) ? M_SQRT1_2 : 1,
                    values + i);
}

static polyad_status draw_piece(void *context, int64_t piece, int worker) {
    (void)worker;
    const generation *job = context;
    const polyad_type type = job->out->type;
    const int64_t batches = pd_divide_up(job->size, BATCH);
    double values[2 * BATCH] = {0};
    int64_t offsets[BATCH];
    for (int64_t b = pd_piece_start(batches, job->pieces, piece);
         b < pd_piece_start(batches, job->pieces, piece + 1); b++) {
        const int64_t count = pd_min(BATCH, job->size - b * BATCH);
        draw_batch(job, b * BATCH, count, values);
        pd_nest_offsets(&job->nest, PD_C, b * BATCH, count, offsets);
        for (int64_t i = 0; i < count; i++)
            pd_set(type, job->out->data, offsets[i],
                   pd_is_complex(type) ? pd_complex(values[2 * i], values[2 * i + 1]) : values[i]);
    }
    return POLYAD_OK;
}

static void draw(uint64_t seed, bool is_normal, const polyad_tensor *out) {
    generation job = {
        .key = mix(seed), .is_normal = is_normal, .out = out, .size = polyad_tensor_size(out)};
    pd_nest_of(out, NULL, out, &job.nest);
    job.pieces = pd_workers((double)job.size * (is_normal ? 30 : 5));
    pd_parallel((int)job.pieces, job.pieces, draw_piece, &job);
}

void pd_random_normal(uint64_t seed, const polyad_tensor *out) {
    draw(seed, true, out);
}

polyad_status polyad_random_uniform(uint64_t seed, polyad_tensor *out) {
    PD_TRY(pd_check_output(out));
    draw(seed, false, out);
    return POLYAD_OK;
}

polyad_status polyad_random_normal(uint64_t seed, polyad_tensor *out) {
    PD_TRY(pd_check_output(out));
    draw(seed, true, out);
    return POLYAD_OK;
}
