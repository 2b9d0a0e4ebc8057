// A model's description, and the matching of the names in it.
#include "cli/recording/channels.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static double entries[] = {1, 0, 0, 1};
    static channel channels[] = {{"a"}, {"b"}, {"a"}};
    static bool has_arrays;
    const polyad_tensor matrix = polyad_matrix_view(POLYAD_F64, entries, 2, 2);
    const polyad_tensor mean = polyad_tensor_view(POLYAD_F64, entries, 1, matrix.extent, NULL);
    has_arrays =
        has_arrays || (polyad_npy_save(&matrix, scratch_path("mixing.npy")) == POLYAD_OK &&
                       polyad_npy_save(&matrix, scratch_path("unmixing.npy")) == POLYAD_OK &&
                       polyad_npy_save(&mean, scratch_path("mean.npy")) == POLYAD_OK);
    AUTO(polyad_ica) model = {0};
    index_list matched;
    if (polyad_ica_load(folder_of(scratch_file("model.txt", bytes, size)), &model) == POLYAD_OK)
        match_channels(&(recording){.width = 3, channels, size % 2}, &model, &matched);
    release_kept();
    return 0;
}
