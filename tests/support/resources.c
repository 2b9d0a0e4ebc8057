// Memory and files that last until a test ends.
#include "tests/support/support.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct kept {
    struct kept *older;
    void (*release)(void *);
    max_align_t data[];
} kept;

static kept *newest;
static char folder[PATH_MAX];

void *kept_result(size_t bytes, void (*release)(void *)) {
    kept *block = calloc(1, sizeof *block + bytes);
    if (!block)
        abort();
    *block = (kept){.older = newest, .release = release};
    newest = block;
    return block->data;
}

void *kept_memory(size_t bytes) {
    return kept_result(bytes, NULL);
}

polyad_tensor *empty(void) {
    return EMPTY(polyad_tensor);
}

polyad_symmetric *empty_symmetric(void) {
    return EMPTY(polyad_symmetric);
}

polyad_ica *empty_model(void) {
    return EMPTY(polyad_ica);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

void release_all(void) {
    while (newest) {
        kept *block = newest;
        newest = block->older;
        if (block->release)
            block->release(block->data);
        free(block);
    }
    if (*folder)
        nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    *folder = '\0';
}

static char *joined(const char *parent, const char *name) {
    const size_t bytes = strlen(parent) + strlen(name) + 2;
    char *path = kept_memory(bytes);
    snprintf(path, bytes, "%s/%s", parent, name);
    return path;
}

const char *scratch(const char *name) {
    if (!*folder) {
        snprintf(folder, sizeof folder, "%s/polyad-test-XXXXXX", P_tmpdir);
        CHECK(mkdtemp(folder));
    }
    return joined(folder, name);
}

const char *write_file(const char *name, const void *data, size_t bytes) {
    const char *path = scratch(name);
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(data, 1, bytes, file) == bytes && fclose(file) == 0);
    return path;
}

const char *read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    cr_assert(file, "cannot open %s", path);
    fseek(file, 0, SEEK_END);
    const size_t bytes = (size_t)ftell(file);
    char *text = kept_memory(bytes + 1);
    rewind(file);
    CHECK(fread(text, 1, bytes, file) == bytes);
    fclose(file);
    return text;
}

const char *shared_file(const char *name) {
    const char *path = joined(SHARED_DATA, name);
    if (access(path, R_OK) != 0)
        cr_skip_test("there is no %s", path);
    return path;
}

polyad_tensor *load(const char *path) {
    polyad_tensor *x = empty();
    OK(polyad_npy_load(path, x));
    return x;
}

// The file is not compressed, so the entries follow the one tag that announces so many doubles.
polyad_tensor *amino_acids(void) {
    const uint32_t tag[] = {9, sizeof(double[5][201][61])};
    const char *entries = read_file(shared_file("tensors/claus.mat"));
    while (memcmp(entries, tag, sizeof tag) != 0)
        entries += sizeof tag;
    const polyad_tensor view = polyad_tensor_const_view(POLYAD_F64, entries + sizeof tag,
                                                        SHAPE(5, 201, 61), (int64_t[]){1, 5, 1005});
    return copy_as(POLYAD_F64, &view);
}

polyad_tensor *load_text(const char *path, int64_t rows, int64_t columns) {
    polyad_tensor *x = zeros(POLYAD_F64, SHAPE(rows, columns));
    char *text = (char *)read_file(path);
    EACH_INDEX (index, x)
        put(x, index, strtod(text + strspn(text, ","), &text));
    return x;
}
