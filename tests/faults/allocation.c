#include "tests/faults/allocation.h"

#include <stdatomic.h>

// The attempt numbered -1 fails nothing, and lets the library start its threads.
static _Atomic int64_t failing = -1, made, live;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void __real_free(void *block);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void __wrap_free(void *block);

static bool may_allocate(void) {
    const bool may = made++ != failing;
    live += may;
    return may;
}

void *__wrap_malloc(size_t size) {
    return may_allocate() ? __real_malloc(size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size) {
    return may_allocate() ? __real_calloc(count, size) : NULL;
}

void __wrap_free(void *block) {
    live -= block != NULL;
    __real_free(block);
}
// NOLINTEND(bugprone-reserved-identifier)

void start_attempt(int64_t allocation) {
    made = live = 0;
    failing = allocation;
}

bool end_attempt(polyad_status status, const char *call) {
    const int64_t allocation = failing;
    const int64_t left = live;
    const bool has_failed = allocation >= 0 && made > allocation;
    failing = -1;
    cr_assert(status == (has_failed ? POLYAD_ERROR_MEMORY : POLYAD_OK) &&
                  (allocation < 0 || left == 0),
              "%s, failing allocation %" PRId64 ": status %d, %" PRId64 " blocks left (%s)", call,
              allocation, (int)status, left, polyad_last_error());
    return has_failed || allocation < 0;
}
