// Memory and files that last until a test ends.
#include "tests/support/support.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef enum {
    PLAIN,
    TENSOR,
    SYMMETRIC,
    MODEL
} content;

typedef struct kept {
    struct kept *older;
    content kind;
    max_align_t data[];
} kept;

static kept *newest;
static char folder[PATH_MAX];

static void *keep(content kind, size_t bytes) {
    kept *block = calloc(1, sizeof *block + bytes);
    if (!block)
        abort();
    *block = (kept){newest, kind};
    newest = block;
    return block->data;
}

void *kept_memory(size_t bytes) {
    return keep(PLAIN, bytes);
}

polyad_tensor *empty(void) {
    return keep(TENSOR, sizeof(polyad_tensor));
}

polyad_symmetric *empty_symmetric(void) {
    return keep(SYMMETRIC, sizeof(polyad_symmetric));
}

polyad_ica *empty_model(void) {
    return keep(MODEL, sizeof(polyad_ica));
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

void release_all(void) {
    while (newest) {
        kept *block = newest;
        newest = block->older;
        if (block->kind == TENSOR)
            polyad_tensor_free((void *)block->data);
        if (block->kind == SYMMETRIC)
            polyad_symmetric_free((void *)block->data);
        if (block->kind == MODEL)
            polyad_ica_free((void *)block->data);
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

polyad_tensor *load_text(const char *path, int64_t rows, int64_t columns) {
    polyad_tensor *x = zeros(POLYAD_F64, SHAPE(rows, columns));
    char *text = (char *)read_file(path);
    EACH_INDEX (index, x)
        put(x, index, strtod(text + strspn(text, ","), &text));
    return x;
}
