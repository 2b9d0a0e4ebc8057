#include "tensor/base/memory.h"

#include "tensor/base/system.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20,
    FRESH_BYTES = 64 << 20 // so much comes from the system, which clears a page at its first use
};

struct pd_scope_block {
    struct pd_scope_block *older;
};

// malloc with slack is much faster than aligned_alloc, and leaves room for a scope's link.
static polyad_status allocate(int64_t count, size_t size, bool is_zero, void **storage,
                              void **data) {
    const double needed = (double)count * (double)size;
    const size_t bytes = (size_t)count * size;
    const size_t alignment = needed >= 2.0 * HUGE_PAGE ? HUGE_PAGE : PD_CACHE_LINE;
    char *block = needed >= (double)PTRDIFF_MAX / 2 ? NULL
                  : is_zero                         ? calloc(1, bytes + alignment)
                                                    : malloc(bytes + alignment);
    if (!block)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "cannot allocate %.3g bytes", needed);
    *storage = block;
    *data = block + alignment - (uintptr_t)block % alignment;
#if PD_HAS_HUGE_PAGES
    if (alignment == HUGE_PAGE)
        madvise(*data, bytes, MADV_HUGEPAGE);
#endif
    return POLYAD_OK;
}

polyad_status pd_allocate(int64_t count, size_t size, void **storage, void **data) {
    return allocate(count, size, false, storage, data);
}

polyad_status pd_allocate_zeros(int64_t count, size_t size, void **storage, void **data) {
    return allocate(count, size, true, storage, data);
}

static void *take(pd_scope *scope, int64_t count, size_t size, bool is_zero) {
    void *storage = NULL;
    void *data = NULL;
    if (scope->status == POLYAD_OK)
        scope->status = allocate(count, size, is_zero, &storage, &data);
    if (scope->status != POLYAD_OK)
        return NULL;
    struct pd_scope_block *block = storage;
    block->older = scope->newest;
    scope->newest = block;
    return data;
}

void *pd_scope_array(pd_scope *scope, int64_t count, size_t size) {
    return take(scope, count, size, false);
}

void *pd_scope_zeros(pd_scope *scope, int64_t count, size_t size) {
    if ((double)count * (double)size >= FRESH_BYTES)
        return take(scope, count, size, true);
    void *data = pd_scope_array(scope, count, size);
    return data ? memset(data, 0, (size_t)count * size) : NULL;
}

void pd_scope_free(pd_scope *scope) {
    while (scope->newest) {
        struct pd_scope_block *older = scope->newest->older;
        free(scope->newest);
        scope->newest = older;
    }
}
