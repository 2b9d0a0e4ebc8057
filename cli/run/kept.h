// Memory and resources that last until the command ends.
#pragma once

#include "cli/run/failure.h"

_Noreturn void end_without_memory(void);

// Zeroed. These are small, so the command ends if there is no room for one.
void *keep(int64_t count, size_t size) __attribute__((returns_nonnull));
#define KEPT(type, count) ((type *)keep(count, sizeof(type)))
void *keep_copy(const void *bytes, size_t size) __attribute__((returns_nonnull));
char *keep_text(const char *format, ...)
    __attribute__((format(printf, 1, 2), nonnull(1), returns_nonnull));

// An empty tensor for the library to fill.
polyad_tensor *keep_tensor(void);
// A view of new zeros, which may be large.
polyad_status keep_matrix(polyad_type type, int64_t rows, int64_t columns, polyad_tensor *view);

void release_later(void *resource, void (*release)(void *));
void release_kept(void);
