// CP by alternating least squares: each factor in turn solves  A (B'B * C'C) = X(1) (B kr C),  with
// * the entry-wise product and kr Khatri and Rao's. It fits a tensor of known rank.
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
    polyad_tensor factors[3] = {0}, right[3] = {0}, x = {0}, fit = {0}, gram = {0}, inverse = {0};
    for (int n = 0; n < 3; n++) {
        check(polyad_tensor_new(POLYAD_F64, 2, (int64_t[]){20 + 10 * n, 4}, &factors[n]));
        check(polyad_random_normal(n, &factors[n]));
    }
    check(polyad_einsum("ir,jr,kr->ijk", 3, factors, NULL, &x));
    for (int n = 0; n < 3; n++) // forget the truth
        check(polyad_random_normal(10 + n, &factors[n]));

    bool fits = false;
    for (int step = 0; step < 1500 && !fits; step++) {
        const int n = step % 3;
        const polyad_tensor b = factors[(n + 1) % 3], c = factors[(n + 2) % 3];
        check(polyad_einsum("jr,js,kr,ks->rs", 4, (polyad_tensor[]){b, b, c, c}, NULL, &gram));
        check(polyad_pinv(&gram, 0, &inverse, NULL));
        check(polyad_mttkrp(&x, factors, n, &right[n]));
        check(polyad_matmul(&right[n], POLYAD_PLAIN, &inverse, POLYAD_PLAIN, &factors[n]));
        check(polyad_einsum("ir,jr,kr->ijk", 3, factors, NULL, &fit));
        check(polyad_all_close(&fit, &x, 0, 1e-10, false, &fits));
    }
    puts(fits ? "Each entry is fitted within 1e-10." : "The fit has failed.");

    polyad_tensor owned[] = {factors[0], factors[1], factors[2], right[0], right[1],
                             right[2],   x,          fit,        gram,     inverse};
    for (int i = 0; i < 10; i++)
        polyad_tensor_free(&owned[i]);
    return !fits;
}
