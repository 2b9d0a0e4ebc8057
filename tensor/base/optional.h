// Functions that the program may or may not have. PD_OPTIONAL(name) points to one that was declared
// PD_WEAK, or is NULL.
#pragma once

#include "tensor/base/system.h"

#if PD_HAS_WEAK_SYMBOLS
#define PD_WEAK __attribute__((weak))
#define PD_OPTIONAL(name) (name)
#else
#include <dlfcn.h>
#include <stddef.h>

typedef void pd_any_function(void);

static inline pd_any_function *pd_global_function(const char *name) {
    pd_any_function *function = NULL;
    void *program = dlopen(NULL, RTLD_LAZY);
    if (program) {
        *(void **)&function = dlsym(program, name);
        dlclose(program);
    }
    if (!function)
        dlerror(); // the program has no use for this message
    return function;
}

#define PD_WEAK
#define PD_QUOTED(name) #name
#define PD_OPTIONAL(name) ((__typeof__(name) *)pd_global_function(PD_QUOTED(name)))
#endif
