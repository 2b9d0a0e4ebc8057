// The command fails as the library does: a status, and a message from polyad_last_error().
#pragma once

#include <polyad/tensor.h>

#include <inttypes.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const polyad_status tried = (call);                                                        \
        if (tried != POLYAD_OK)                                                                    \
            return tried;                                                                          \
    } while (0)

#define FAIL(status, ...) (polyad_fail(status, __VA_ARGS__), status)
#define OUT_OF_MEMORY() FAIL(POLYAD_ERROR_MEMORY, "out of memory")

// Declares a variable that <type>_free releases on every path out of its block.
#define AUTO(type) __attribute__((cleanup(type##_free))) type

// Puts a file's name before the message of a failure.
static inline polyad_status about_file(const char *path, polyad_status status) {
    return status == POLYAD_OK ? status : FAIL(status, "%s: %s", path, polyad_last_error());
}
