// Fails each of the library's allocations in turn. The linker sends its calls of malloc, calloc and
// free here.
#pragma once

#include "tests/support/signals.h"

void start_attempt(int64_t allocation);
// Checks the status and that nothing is left allocated, and says whether an allocation was failed.
bool end_attempt(polyad_status status, const char *call);

// `call` fills `result`, which starts empty. After a failure there must be nothing to free.
#define SURVIVES(type, call)                                                                       \
    for (int64_t failing = -1, goes_on = true; goes_on; failing++) {                               \
        type result = {0};                                                                         \
        start_attempt(failing);                                                                    \
        const polyad_status status = (call);                                                       \
        if (status == POLYAD_OK)                                                                   \
            type##_free(&result);                                                                  \
        goes_on = end_attempt(status, #call);                                                      \
    }

// For a call that gives a number, or nothing.
typedef double number;
static inline void number_free(const number *result) {
    (void)result;
}
