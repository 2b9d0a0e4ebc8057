// Times the functions that only C has, on square matrices. The arguments are the side, the type's
// number and whether x is transposed. Prints each function's name and seconds.
#include "bench/clock.h"

#include <polyad/tensor.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define TIME(name, call)                                                                           \
    do {                                                                                           \
        double best = INFINITY;                                                                    \
        const double start = now();                                                                \
        for (int run = 0; run < 3 || now() - start < 0.1; run++) {                                 \
            const double before = now();                                                           \
            if ((call) != POLYAD_OK)                                                               \
                return 1;                                                                          \
            best = fmin(best, now() - before);                                                     \
        }                                                                                          \
        printf("%s %g\n", name, best);                                                             \
    } while (0)

static polyad_scalar cosine(void *context, polyad_scalar entry) {
    (void)context;
    return (polyad_scalar){cos(entry.re)};
}

// The context is the type.
static polyad_status negate(void *context, int64_t count, const void *x, void *out) {
    const polyad_type type = *(const polyad_type *)context;
    if (type == POLYAD_F32)
        for (int64_t i = 0; i < count; i++)
            ((float *)out)[i] = -((const float *)x)[i];
    else
        for (int64_t i = 0; i < (type == POLYAD_F64 ? count : 2 * count); i++)
            ((double *)out)[i] = -((const double *)x)[i];
    return POLYAD_OK;
}

static polyad_status find_places(const polyad_tensor *x, int count, const int *modes) {
    static int64_t places[1 << 12];
    return x->extent[0] <= 1 << 12 ? polyad_maximum(x, count, modes, NULL, places)
                                   : POLYAD_ERROR_ARGUMENT;
}

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    const int64_t extent[] = {strtoll(argv[1], NULL, 10), strtoll(argv[1], NULL, 10)};
    polyad_type type = (polyad_type)strtol(argv[2], NULL, 10);
    static polyad_tensor x, y, out, wide, sums, moduli, joined, stacked, line, same, total;
    if (polyad_tensor_new(type, 2, extent, &x) || polyad_random_normal(1, &x) ||
        polyad_copy(&x, &y) || polyad_copy(&x, &out) ||
        (*argv[3] == '1' && polyad_permute(&x, (int[]){1, 0}, &x)))
        return 1;
    TIME("scale", polyad_scale((polyad_scalar){2}, &x, &out));
    TIME("add", polyad_add((polyad_scalar){1}, &x, (polyad_scalar){1}, &y, &out));
    TIME("hadamard", polyad_hadamard(&x, &y, &out));
    TIME("conjugate", polyad_conjugate(&x, &out));
    TIME("convert", polyad_convert(&x, POLYAD_C128, &wide));
    TIME("sum", polyad_sum(&x, 1, (int[]){0}, &sums));
    TIME("sum_of_rows", polyad_sum(&x, 1, (int[]){1}, &sums));
    TIME("subtract", polyad_subtract(&x, &y, &out));
    TIME("divide", polyad_divide(&x, &y, &out));
    TIME("absolute", polyad_absolute(&x, &moduli));
    TIME("apply", polyad_apply(cosine, NULL, &x, &out));
    TIME("apply_blocks", polyad_apply_blocks(negate, &type, &x, &out));
    TIME("average", polyad_average(&x, 1, (int[]){0}, &sums));
    TIME("maximum", polyad_maximum(&x, 1, (int[]){0}, &sums, NULL));
    TIME("maximum_of_rows", polyad_maximum(&x, 1, (int[]){1}, &sums, NULL));
    TIME("minimum_of_all", polyad_minimum(&x, 2, (int[]){0, 1}, &total, NULL));
    TIME("places", find_places(&x, 1, (int[]){0}));
    TIME("places_in_rows", find_places(&x, 1, (int[]){1}));
    TIME("place_in_all", find_places(&x, 2, (int[]){0, 1}));
    if (polyad_copy(&x, &same))
        return 1;
    TIME("all_close", polyad_all_close(&x, &same, 1e-5, 1e-8, false, &(bool){0}));
    TIME("concatenate", polyad_concatenate(2, (polyad_tensor[]){x, y}, 1, &joined));
    TIME("stack", polyad_stack(2, (polyad_tensor[]){x, y}, 0, &stacked));
    TIME("identity", polyad_identity(type, extent[0], extent[1], &out));
    TIME("range",
         polyad_range(type, (polyad_scalar){0}, (polyad_scalar){1}, extent[0] * extent[1], &line));
    TIME("fill", polyad_fill((polyad_scalar){1}, &x));
    TIME("random_uniform", polyad_random_uniform(1, &out));
    TIME("random_normal", polyad_random_normal(1, &out));
    return 0;
}
