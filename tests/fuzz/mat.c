// MAT files of versions 4 to 7, also as EEGLAB sets, and paths to their variables. HDF5 parses 7.3.
#include "cli/formats/mat/mat.h"
#include "tests/fuzz/fuzz.h"

static void rewrite_part(const char *path, const char *extension) {
    recording data;
    if (recording_read(1, &path, &(read_options){0}, &data) != POLYAD_OK || data.length < 4)
        return;
    const int64_t first = data.epoch_length && data.length % 4 ? data.epoch_length : 1;
    if (first < data.length)
        data = recording_samples(&data, first, data.length - first);
    data = recording_columns(&data, index_range(data.width - 1, 1));
    recording_write(&data, scratch_path(keep_text("part.%s", extension)));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size >= MAT_HEADER_BYTES && (bytes[124] == 2 || bytes[125] == 2))
        return -1;
    for (const char **extension = (const char *[]){"mat", "set", NULL}; *extension; extension++) {
        const char *path = scratch_file(keep_text("input.%s", *extension), bytes, size);
        rewrite_part(path, *extension);
        recording data;
        if (recording_read(1, &path, &(read_options){0}, &data) == POLYAD_OK)
            recording_write(&data, scratch_path(keep_text("whole.%s", *extension)));
    }
    matvar_t *study = mat_struct(2, (const char *[]){"b", "c", NULL});
    mat_set(study, "b", 1, mat_texts(2, (const char *[]){"x", ""}));
    mat_set(study, "c", 0, mat_struct(0, (const char *[]){"d", NULL}));
    mat_file file = {0};
    matvar_t *found = NULL;
    mat_put_beside(&file, "a", study);
    mat_find(&file, keep_copy(bytes, size), &found);
    mat_text(found);
    release_kept();
    return 0;
}
