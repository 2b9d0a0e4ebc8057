// Cumulants are multilinear: mixing samples by a matrix changes their cumulant by that matrix in
// every mode. This program computes both sides, packed and dense, and prints how far they differ.
#include <polyad/tensor.h>

#include <stdio.h>

enum {
    SAMPLES = 5000,
    SOURCES = 6,
    CHANNELS = 4
};

int main(void) {
    static double entries[CHANNELS][SOURCES];
    polyad_tensor mixing = polyad_matrix_view(POLYAD_F64, entries, CHANNELS, SOURCES);
    const polyad_tensor in_each_mode[] = {mixing, mixing, mixing, mixing};

    // Empty outputs are allocated by the calls that fill them.
    polyad_tensor x = {0}, y = {0}, dense = {0}, expected = {0}, actual = {0};
    polyad_symmetric of_x = {0}, of_y = {0};
    bool failed = polyad_tensor_new(POLYAD_F64, 2, (int64_t[]){SAMPLES, SOURCES}, &x) ||
                  polyad_random_uniform(1, &x) || polyad_random_normal(2, &mixing) ||
                  polyad_einsum("ts,cs->tc", 2, (polyad_tensor[]){x, mixing}, NULL, &y);

    const polyad_source before = polyad_source_of(&x);
    const polyad_source after = polyad_source_of(&y);
    double norm = 0, difference = 0;
    failed = failed || polyad_cumulant(&before, 4, &of_x) || polyad_cumulant(&after, 4, &of_y) ||
             polyad_symmetric_unpack(&of_x, &dense) ||
             polyad_mode_products(&dense, 4, in_each_mode, NULL, POLYAD_PLAIN, &expected) ||
             polyad_symmetric_unpack(&of_y, &actual) || polyad_norm(&actual, &norm) ||
             polyad_add((polyad_scalar){1}, &actual, (polyad_scalar){-1}, &expected, &actual) ||
             polyad_norm(&actual, &difference);
    if (failed)
        fprintf(stderr, "%s\n", polyad_last_error());
    else
        printf("The cumulants have norm %.3g and differ by %.1g.\n", norm, difference);

    polyad_tensor *const tensors[] = {&x, &y, &dense, &expected, &actual};
    for (int i = 0; i < 5; i++)
        polyad_tensor_free(tensors[i]);
    polyad_symmetric_free(&of_x);
    polyad_symmetric_free(&of_y);
    return failed || difference > 1e-12 * norm;
}
