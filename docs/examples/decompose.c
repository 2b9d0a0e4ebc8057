// Builds a symmetric tensor of order 4 from more terms than it has dimensions, then recovers the
// terms, and their number, from the tensor alone.
#include <polyad/decomp.h>

#include <stdio.h>

enum {
    ORDER = 4,
    DIMENSION = 6,
    TERMS = 10
};

int main(void) {
    static double vectors[DIMENSION][TERMS];
    static double weights[TERMS] = {3, -2, 1, 1, -1, 2, 0.5, -0.5, 1.5, 1};
    polyad_cp_model planted = {
        .order = ORDER,
        .weights = polyad_tensor_view(POLYAD_F64, weights, 1, (int64_t[]){TERMS}, NULL)};
    for (int mode = 0; mode < ORDER; mode++)
        planted.factors[mode] = polyad_matrix_view(POLYAD_F64, vectors, DIMENSION, TERMS);

    polyad_symmetric tensor = {0};
    polyad_cp_model found = {0};
    double score = 0;
    const bool failed = polyad_random_normal(1, &planted.factors[0]) ||
                        polyad_symmetric_cp_reconstruct(&planted, &tensor) ||
                        polyad_symmetric_cp(&tensor, 0, NULL, &found) ||
                        polyad_cp_match(&planted, &found, NULL, &score);
    if (failed)
        fprintf(stderr, "%s\n", polyad_last_error());
    else
        printf("Found %d terms with an error of %.0e; they match the planted ones to %.9f.\n",
               (int)found.weights.extent[0], found.relative_error, score);
    polyad_symmetric_free(&tensor);
    polyad_cp_model_free(&found);
    return failed || score < 1 - 1e-9;
}
