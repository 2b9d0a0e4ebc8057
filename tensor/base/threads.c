#include "tensor/base/threads.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

// Waking a thread costs microseconds, and far more on a busy machine.
static const double CYCLES_PER_WORKER = 6e4;

static atomic_int chosen_threads;

int polyad_threads(void) {
    const int chosen = chosen_threads;
    return chosen > 0 ? chosen : omp_get_max_threads();
}

void polyad_threads_set(int count) {
    chosen_threads = count;
}

int pd_workers(double cycles) {
    const double deserved = cycles / CYCLES_PER_WORKER;
    if (deserved < 2 || omp_in_parallel())
        return 1;
    const int threads = polyad_threads();
    return deserved < threads ? (int)deserved : threads;
}

// A forked child would wait for ever on the libgomp pool that it did not inherit.
static void release_pool(void) {
    omp_pause_resource_all(omp_pause_soft);
}

static void guard_forks(void) {
    pthread_atfork(release_pool, NULL, NULL);
}

polyad_status pd_parallel(int workers, int64_t count, pd_task *task, void *context) {
    if (workers <= 1 || count <= 1) {
        for (int64_t index = 0; index < count; index++)
            PD_TRY(task(context, index, 0));
        return POLYAD_OK;
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_forks);

    polyad_status failure = POLYAD_OK;
    int64_t failed_index = count;
    char message[512];
    // Each worker starts on its own index, which keeps repeated calls on warm caches.
    _Atomic int64_t taken = 0;
#pragma omp parallel num_threads(workers)
    for (int64_t index = omp_get_thread_num(); index < count;
         index = omp_get_num_threads() + taken++) {
        const polyad_status status = task(context, index, omp_get_thread_num());
        if (status != POLYAD_OK) {
#pragma omp critical(pd_failure)
            if (index < failed_index) {
                failed_index = index;
                failure = status;
                snprintf(message, sizeof message, "%s", polyad_last_error());
            }
        }
    }
    return failure == POLYAD_OK ? POLYAD_OK : polyad_fail(failure, "%s", message);
}
