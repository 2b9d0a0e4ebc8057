#include "tensor/base/threads.h"

#include "tensor/base/gate.h"
#include "tensor/base/openmp.h"
#include "tensor/base/pool.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

// Waking a thread costs microseconds, and far more on a busy machine.
static const double CYCLES_PER_WORKER = 2e4;

static _Thread_local bool is_in_task;

static bool is_in_openmp_region(void) {
    int (*const in_parallel)(void) = PD_OPTIONAL(omp_in_parallel);
    return in_parallel && in_parallel();
}

int pd_workers(double cycles) {
    const double deserved = cycles / CYCLES_PER_WORKER;
    if (deserved < 2 || is_in_task || is_in_openmp_region())
        return 1;
    const int threads = polyad_threads();
    return deserved < threads ? (int)deserved : threads;
}

typedef struct {
    polyad_task *task;
    void *context;
    int64_t count;
    _Atomic int64_t next;
    atomic_bool is_interrupted;
    pd_gate_hold hold;    // the caller's, which each worker takes up for its own tasks
    pthread_mutex_t lock; // of the first failure
    int64_t failed_index;
    polyad_status status;
    pd_failure *failure;
} task_list;

// Each worker starts on its own index, which keeps repeated calls on warm caches.
static void run_tasks(void *context, int worker) {
    task_list *list = context;
    is_in_task = true;
    pd_share_interruption(&list->is_interrupted);
    pd_gate_resume(list->hold);
    for (int64_t index = worker; index < list->count; index = list->next++) {
        const polyad_status status = list->task(list->context, index, worker);
        if (status == POLYAD_OK)
            continue;
        pthread_mutex_lock(&list->lock);
        if (index < list->failed_index) {
            list->failed_index = index;
            list->status = status;
            pd_failure_get(list->failure);
        }
        pthread_mutex_unlock(&list->lock);
    }
    pd_gate_suspend();
    pd_share_interruption(NULL);
    is_in_task = false;
}

// The caller has no tasks left, but only it can find out that the others should end theirs.
static void look_for_interruption(void *context) {
    task_list *list = context;
    is_in_task = true; // its helpers are busy, should the interrupter call the library
    if (!list->is_interrupted && pd_check_interruption() != POLYAD_OK)
        list->is_interrupted = true;
    is_in_task = false;
}

polyad_status pd_parallel(int workers, int64_t count, polyad_task *task, void *context) {
    if (workers <= 1 || count <= 1 || is_in_task) {
        for (int64_t index = 0; index < count; index++)
            PD_TRY(task(context, index, 0));
        return POLYAD_OK;
    }
    pd_failure failure;
    workers = count < workers ? (int)count : workers;
    task_list list = {.task = task,
                      .context = context,
                      .count = count,
                      .next = workers,
                      .hold = pd_gate_suspend(),
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .failed_index = count,
                      .failure = &failure};
    pd_pool_run(workers, run_tasks, look_for_interruption, &list);
    pd_gate_resume(list.hold);
    if (list.status != POLYAD_OK)
        pd_failure_set(&failure);
    return list.status;
}

polyad_status polyad_parallel(int64_t count, polyad_task *task, void *context) {
    PD_REQUIRE_POINTER(task);
    return pd_parallel(pd_workers(INFINITY), count, task, context);
}
