// Passing failures up.
#pragma once

#include <polyad/tensor/runtime.h>

#include <inttypes.h>
#include <stdatomic.h>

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

// Fails if the caller wants its call to end. Only the calling thread can find out; within
// pd_parallel it tells its helpers.
polyad_status pd_check_interruption(void);

// The flag through which this thread tells or is told, or NULL.
void pd_share_interruption(atomic_bool *is_interrupted);

// For a loop of short steps: adds one's cycles to `spent`, which starts at 0, and checks about once
// in a millisecond.
static inline polyad_status pd_check_after(int64_t cycles, int64_t *spent) {
    if ((*spent += cycles) < 1 << 21)
        return POLYAD_OK;
    *spent = 0;
    return pd_check_interruption();
}
