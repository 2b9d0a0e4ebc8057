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

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    const int64_t extent[] = {strtoll(argv[1], NULL, 10), strtoll(argv[1], NULL, 10)};
    const polyad_type type = (polyad_type)strtol(argv[2], NULL, 10);
    static polyad_tensor x, y, out, wide, sums;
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
    TIME("fill", polyad_fill((polyad_scalar){1}, &x));
    TIME("random_uniform", polyad_random_uniform(1, &out));
    TIME("random_normal", polyad_random_normal(1, &out));
    return 0;
}
