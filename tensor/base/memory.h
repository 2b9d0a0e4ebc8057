// Allocation, and the one way that temporaries are released.
#pragma once

#include "tensor/base/status.h"

// Declares a variable that <type>_free releases on every path out of its block.
#define PD_AUTO(type) __attribute__((cleanup(type##_free), unused)) type

// Moves such a variable into the caller's result, leaving it nothing to release.
#define PD_HAND_OVER(variable, result)                                                             \
    (*(result) = (variable), (variable) = (__typeof__(variable)){0})

enum {
    PD_CACHE_LINE = 64
};

// Uninitialized memory on a cache line. `*storage` is what to pass to free().
polyad_status pd_allocate(int64_t count, size_t size, void **storage, void **data);
// Zeros, which cost nothing more where the memory comes fresh from the system.
polyad_status pd_allocate_zeros(int64_t count, size_t size, void **storage, void **data);

// Owns plain arrays. A failed allocation returns NULL and sets `status`, so a function takes
// all that it needs and then checks once.
typedef struct {
    struct pd_scope_block *newest;
    polyad_status status;
} pd_scope;

void *pd_scope_array(pd_scope *scope, int64_t count, size_t size);
void *pd_scope_zeros(pd_scope *scope, int64_t count, size_t size);
void pd_scope_free(pd_scope *scope);
