// The gate around LAPACK. It is private, so this is linked with the library's objects.
#include "tensor/base/gate.h"

#include "tensor/base/threads.h"
#include "tensor/linalg/blas_threads.h"
#include "tensor/linalg/lapack.h"
#include "tests/support/barrier.h"
#include "tests/support/support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

SUITE(gate);

static atomic_int inside, most_inside, failures;
static barrier start;

static void run_together(int count, void *(*run)(void *), void *context) {
    pthread_t *threads = kept_memory((size_t)count * sizeof *threads);
    start = (barrier)BARRIER(count);
    for (int i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, run, context) == 0);
    for (int i = 0; i < count; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(failures == 0);
}

static void linger(void) {
    const int count = ++inside;
    for (int most = most_inside; count > most; most = most_inside)
        atomic_compare_exchange_weak(&most_inside, &most, count);
    usleep(20000);
    inside--;
}

static polyad_status enter_in_task(void *context, int64_t index, int worker) {
    (void)context, (void)index, (void)worker;
    pd_gate_enter(2);
    linger();
    pd_gate_leave();
    return POLYAD_OK;
}

static void *hold_across_tasks(void *unused) {
    wait_for_all(&start);
    pd_gate_enter(2);
    failures += pd_parallel(3, 6, enter_in_task, NULL) != POLYAD_OK;
    linger();
    pd_gate_leave();
    return unused;
}

Test(gate, keeps_its_limit_while_holders_wait_for_helpers_that_want_it) {
    run_together(8, hold_across_tasks, NULL);
    CHECK(most_inside <= 2);
}

static void *fork_and_enter(void *unused) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        pd_gate_enter(1);
        _exit(0);
    }
    int status = -1;
    failures += waitpid(child, &status, 0) != child || status != 0;
    return unused;
}

Test(gate, is_free_in_a_forked_child) {
    pd_gate_enter(1);
    run_together(1, fork_and_enter, NULL);
    pd_gate_leave();
}

static void *stay_in_lapack(void *matrix) {
    double values[40];
    wait_for_all(&start);
    PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
    linger();
    failures += pd_eigh(matrix, values, NULL) != POLYAD_OK;
    return NULL;
}

Test(gate, lets_no_more_threads_into_openblas_than_it_was_built_for) {
    const char *stated = strstr(polyad_blas(), "MAX_THREADS=");
    const long built_for = stated ? strtol(strchr(stated, '=') + 1, NULL, 10) : 0;
    run_together(1000, stay_in_lapack, symmetric_gaussian(POLYAD_F64, 2, 40));
    CHECK(most_inside <= (built_for > 25 ? built_for : 25));
}
