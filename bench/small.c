// Times n-mode products of a small cube from C, where a call through Python would hide them.
// Prints the seconds of each mode's product.
#include "bench/clock.h"

#include <polyad/tensor.h>

#include <stdio.h>

enum {
    SIDE = 8,
    CALLS = 2000,
    ROUNDS = 100
};

static bool is_right(const polyad_tensor *x, const polyad_tensor *u, int mode, const double *out) {
    const int64_t stride = x->stride[mode];
    for (int64_t at = 0; at < polyad_tensor_size(x); at++) {
        const int64_t j = at / stride % SIDE;
        double error = out[at];
        for (int64_t i = 0; i < SIDE; i++)
            error -= ((double *)u->data)[j * SIDE + i] * ((double *)x->data)[at + (i - j) * stride];
        if (!(error * error < 1e-24))
            return false;
    }
    return true;
}

int main(void) {
    static double cubes[2][SIDE * SIDE * SIDE];
    static double matrix[SIDE * SIDE];
    const int64_t extent[] = {SIDE, SIDE, SIDE};
    polyad_tensor x = polyad_tensor_view(POLYAD_F64, cubes[0], 3, extent, NULL);
    polyad_tensor out = polyad_tensor_view(POLYAD_F64, cubes[1], 3, extent, NULL);
    polyad_tensor u = polyad_matrix_view(POLYAD_F64, matrix, SIDE, SIDE);
    polyad_random_normal(1, &x);
    polyad_random_normal(2, &u);
    for (int mode = 0; mode < 3; mode++) {
        double best = 1;
        for (int round = 0; round < ROUNDS; round++) {
            const double start = now();
            for (int call = 0; call < CALLS; call++)
                polyad_mode_product(&x, &u, mode, POLYAD_PLAIN, &out);
            const double seconds = (now() - start) / CALLS;
            best = seconds < best ? seconds : best;
        }
        if (!is_right(&x, &u, mode, cubes[1]))
            return 1;
        printf("%g\n", best);
    }
    return 0;
}
