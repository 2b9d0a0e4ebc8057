// Passing failures up.
#pragma once

#include <polyad/tensor/runtime.h>

#include <inttypes.h>

#define PD_TRY(call)                                                                               \
    do {                                                                                           \
        const polyad_status pd_status = (call);                                                    \
        if (pd_status != POLYAD_OK)                                                                \
            return pd_status;                                                                      \
    } while (0)

// polyad_fail, in a form that shows the compiler and the analyzer which status comes back.
#define PD_FAIL(status, ...) (polyad_fail(status, __VA_ARGS__), status)

#define PD_REQUIRE(condition, ...)                                                                 \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return PD_FAIL(POLYAD_ERROR_ARGUMENT, __VA_ARGS__);                                    \
    } while (0)

#define PD_REQUIRE_POINTER(pointer) PD_REQUIRE((pointer) != NULL, #pointer " is NULL")

// This thread's latest failure, to carry it to another thread or past a clean-up that may fail too.
typedef struct {
    char message[1024];
    int system_error;
} pd_failure;

void pd_failure_get(pd_failure *failure);
void pd_failure_set(const pd_failure *failure);
void pd_failure_set_errno(int number);

// Fails if the caller wants its call to end. Only the calling thread can find out.
polyad_status pd_check_interruption(void);
