#include "tests/fuzz/fuzz.h"

#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[] = P_tmpdir "/polyad-fuzz-XXXXXX";

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    static bool is_made;
    if (!is_made && (!mkdtemp(folder) || atexit(remove_folder) != 0))
        abort();
    is_made = true;
    const char *path = path_in(folder, name);
    unlink(path); // some file systems flush a file that is overwritten
    return path;
}

const char *scratch_file(const char *name, const uint8_t *bytes, size_t size) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        abort();
    return path;
}

void read_and_rewrite(const char *path, const read_options *options, const char *extension) {
    const char *copy = scratch_path(keep_text("copy.%s", extension));
    recording data;
    recording again;
    channel_range *ranges = NULL;
    if (recording_read(1, &path, options, &data) != POLYAD_OK || !data.channels ||
        recording_ranges(&data, &ranges) != POLYAD_OK || recording_write(&data, copy) != POLYAD_OK)
        return;
    // A table's odd text may be judged differently once it is quoted.
    if (recording_read(1, &copy, options, &again) != POLYAD_OK && data.format != &TABLE_FORMAT) {
        fputs(polyad_last_error(), stderr);
        abort();
    }
}
