// CP by alternating least squares: each factor in turn solves  A (B'B * C'C) = X(1) (B kr C),  with
// * the entry-wise product and kr Khatri and Rao's. It fits a tensor of known rank, and checks the
// fit.
#include <polyad/tensor.h>

#include <stdio.h>
#include <stdlib.h>

static void check(polyad_status status) {
    if (status != POLYAD_OK) {
        fprintf(stderr, "%s\n", polyad_last_error());
        exit(1);
    }
}

int main(void) {
    const int64_t shape[] = {20, 30, 40}, rank = 4;
    polyad_tensor factors[3] = {0}, x = {0}, gram = {0}, other = {0}, inverse = {0}, rest = {0};
    for (int n = 0; n < 3; n++) {
        check(polyad_tensor_new(POLYAD_F64, 2, (int64_t[]){shape[n], rank}, &factors[n]));
        check(polyad_random_normal(n, &factors[n]));
    }
    check(polyad_einsum("ir,jr,kr->ijk", 3, factors, NULL, &x));
    for (int n = 0; n < 3; n++) // forget the truth
        check(polyad_random_normal(10 + n, &factors[n]));

    double norm = 0, error = 1;
    int sweeps = 0;
    check(polyad_norm(&x, &norm));
    for (; sweeps < 500 && error > 1e-10 * norm; sweeps++) {
        for (int n = 0; n < 3; n++) {
            const polyad_tensor *b = &factors[(n + 1) % 3], *c = &factors[(n + 2) % 3];
            polyad_tensor right = {0};
            check(polyad_matmul(b, POLYAD_TRANSPOSED, b, POLYAD_PLAIN, &gram));
            check(polyad_matmul(c, POLYAD_TRANSPOSED, c, POLYAD_PLAIN, &other));
            check(polyad_hadamard(&gram, &other, &gram));
            check(polyad_pinv(&gram, 0, &inverse, NULL));
            check(polyad_mttkrp(&x, factors, n, &right));
            check(polyad_matmul(&right, POLYAD_PLAIN, &inverse, POLYAD_PLAIN, &factors[n]));
            polyad_tensor_free(&right);
        }
        check(polyad_einsum("ir,jr,kr->ijk", 3, factors, NULL, &rest));
        check(polyad_add((polyad_scalar){1}, &x, (polyad_scalar){-1}, &rest, &rest));
        check(polyad_norm(&rest, &error));
    }
    printf("The relative error is %.1g after %d sweeps.\n", error / norm, sweeps);

    polyad_tensor *owned[] = {factors, factors + 1, factors + 2, &x,
                              &gram,   &other,      &inverse,    &rest};
    for (int i = 0; i < 8; i++)
        polyad_tensor_free(owned[i]);
    return !(error <= 1e-10 * norm);
}
