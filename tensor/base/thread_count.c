// How many threads a call may use.
#include "tensor/base/cores.h"
#include "tensor/base/integers.h"
#include "tensor/base/quota.h"
#include "tensor/base/system.h"

#include <polyad/tensor/runtime.h>

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static atomic_int chosen_threads;
static atomic_int default_threads; // 0 until it is needed

// The first of a list such as "4,2", whose others are for nested regions. 0 if it is no count.
static int count_in(const char *variable) {
    const char *text = getenv(variable);
    if (!text)
        return 0;
    char *end = NULL;
    const long long count = strtoll(text, &end, 10);
    end += strspn(end, " \t\r\n");
    return count > 0 && count <= INT_MAX && (*end == '\0' || *end == ',') ? (int)count : 0;
}

static void forget_default(void) {
    default_threads = 0;
}

// A forked worker is often given cores of its own.
static void forget_at_forks(void) {
    pthread_atfork(NULL, NULL, forget_default);
}

static int quota(void) {
    return PD_HAS_CONTROL_GROUPS ? pd_cpu_quota("/proc/self/cgroup", "/proc/self/mountinfo")
                                 : INT_MAX;
}

static int find_default(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, forget_at_forks);
    const int limit = count_in("OMP_THREAD_LIMIT");
    int64_t count = count_in("OMP_NUM_THREADS");
    if (count == 0)
        count = pd_min(pd_core_count(), quota());
    return (int)(limit > 0 ? pd_min(count, limit) : count);
}

int polyad_threads(void) {
    const int chosen = chosen_threads;
    if (chosen > 0)
        return chosen;
    int count = default_threads;
    if (count == 0) {
        count = find_default();
        default_threads = count;
    }
    return count;
}

void polyad_threads_set(int count) {
    chosen_threads = count;
    if (count <= 0)
        forget_default();
}
