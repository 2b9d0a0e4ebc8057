#include "cli/run/kept.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct kept {
    struct kept *older;
    void *resource;
    void (*release)(void *);
    max_align_t data[];
} kept;

static kept *newest;

void end_without_memory(void) {
    fputs("polyad: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

void *keep(int64_t count, size_t size) {
    kept *block = calloc(1, sizeof *block + (size_t)count * size);
    if (!block)
        end_without_memory();
    block->older = newest;
    newest = block;
    return block->data;
}

void *keep_copy(const void *bytes, size_t size) {
    return memcpy(keep(1, size + 1), bytes, size);
}

char *keep_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = keep(length + 1, 1);
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

static void release_tensor(void *tensor) {
    polyad_tensor_free(tensor);
}

polyad_tensor *keep_tensor(void) {
    polyad_tensor *tensor = KEPT(polyad_tensor, 1);
    release_later(tensor, release_tensor);
    return tensor;
}

polyad_status keep_matrix(polyad_type type, int64_t rows, int64_t columns, polyad_tensor *view) {
    polyad_tensor *owner = keep_tensor();
    TRY(polyad_tensor_new(type, 2, (int64_t[]){rows, columns}, owner));
    *view = polyad_matrix_view(type, owner->data, rows, columns);
    return POLYAD_OK;
}

void release_later(void *resource, void (*release)(void *)) {
    keep(0, 0);
    newest->resource = resource;
    newest->release = release;
}

void release_kept(void) {
    while (newest) {
        kept *block = newest;
        newest = block->older;
        if (block->release)
            block->release(block->resource);
        free(block);
    }
}
