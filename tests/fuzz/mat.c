// What we parse of MAT files ourselves: their lengths, and paths to their variables.
#include "cli/formats/mat/mat.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    FILE *stream = NULL;
    if (input_open(scratch_file("input.mat", bytes, size), &stream, NULL) == POLYAD_OK)
        mat_check_lengths(stream, (int64_t)size);
    matvar_t *study = mat_variable("a", mat_struct(2, (const char *[]){"b", "c", NULL}));
    mat_set(study, "b", 1, mat_texts(2, (const char *[]){"x", ""}));
    mat_set(study, "c", 0, mat_struct(0, (const char *[]){"d", NULL}));
    matvar_t *found = NULL;
    mat_find(&(mat_file){.count = 1, &study, (bool[]){true}}, keep_copy(bytes, size), &found);
    mat_text(found);
    release_kept();
    return 0;
}
