// A program with OpenMP threads of its own, to be run under OMP_PROC_BIND.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for the affinity of threads
#include "tensor/base/system.h"

#include <polyad/tensor.h>

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

int omp_get_num_places(void);

typedef struct {
    atomic_int started;
    int core[2], worker[2];
    time_t patience;
} meeting;

// Each task waits for the other, so that one thread does not take both.
static polyad_status meet(void *context, int64_t index, int worker) {
    meeting *tasks = context;
#if PD_HAS_AFFINITY
    tasks->core[index] = sched_getcpu();
#endif
    tasks->worker[index] = worker;
    tasks->started++;
    for (const time_t end = time(NULL) + tasks->patience; tasks->started < 2 && time(NULL) < end;)
        sched_yield();
    return POLYAD_OK;
}

static int failure(const char *what) {
    puts(what);
    return 1;
}

int main(void) {
    const int skipped = 77;
    if (omp_get_num_places() < 2) {
        puts("OpenMP has fewer than two places");
        return skipped;
    }
    polyad_threads_set(2);
    meeting inside = {0};
#pragma omp parallel num_threads(2)
#pragma omp master
    polyad_parallel(2, meet, &inside);
    if (inside.started != 2 || inside.worker[1] != 0)
        return failure("a call inside a parallel region used a helper");
    meeting outside = {.patience = 20};
    polyad_parallel(2, meet, &outside);
    if (outside.worker[0] == outside.worker[1])
        return failure("a call outside a parallel region used no helper");
    if (PD_HAS_AFFINITY && outside.core[0] == outside.core[1])
        return failure("the helper shares the one core of its bound caller");
    return 0;
}
