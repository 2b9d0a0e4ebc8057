// Separates a mixture and prints its Amari index, in what C and C++ have in common.
#include <polyad/ica.h>

#include <stdio.h>

static double entries[] = {1, 0.6, -0.4, 1};
static polyad_tensor sources, samples;
static polyad_ica model;

int main(void) {
    const int64_t extent[] = {5000, 2};
    const polyad_tensor mixing = polyad_matrix_view(POLYAD_F64, entries, 2, 2);
    double index = 1;
    if (polyad_tensor_new(POLYAD_F64, 2, extent, &sources) || polyad_random_uniform(1, &sources) ||
        polyad_mode_product(&sources, &mixing, 1, POLYAD_PLAIN, &samples) ||
        polyad_ica_fit(&samples, NULL, &model) ||
        polyad_amari_index(&model.unmixing, &mixing, &index))
        fprintf(stderr, "%s\n", polyad_last_error());
    printf("%g\n", index);
    polyad_tensor_free(&sources);
    polyad_tensor_free(&samples);
    polyad_ica_free(&model);
    return 0;
}
