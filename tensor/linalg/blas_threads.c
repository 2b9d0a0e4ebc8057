#include "tensor/linalg/blas_threads.h"

#include "tensor/base/gate.h"
#include "tensor/base/openmp.h"

#include <polyad/tensor/runtime.h>

#include <cblas.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// The pthread build of OpenBLAS has one thread count for the whole process. The first caller in
// lowers it and the last one out restores it.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int callers;
static int saved_threads;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void release_lock(void) {
    pthread_mutex_unlock(&lock);
}

// OpenBLAS has buffers for twice the threads that it was built for, and at least 50. Its own
// threads keep up to half of them, and it crashes when it runs out.
static int most_callers = 25;

static void prepare(void) {
    pthread_atfork(take_lock, release_lock, release_lock);
    static const char LABEL[] = "MAX_THREADS=";
    const char *stated = strstr(openblas_get_config(), LABEL);
    const long threads = stated ? strtol(stated + strlen(LABEL), NULL, 10) : 0;
    most_callers = threads > most_callers ? (int)threads : most_callers;
}

const char *polyad_blas(void) {
    return openblas_get_config();
}

// Only the threaded builds have this.
extern int blas_thread_shutdown_(void) PD_WEAK;

void polyad_blas_threads_end(void) {
    int (*const shut_down)(void) = PD_OPTIONAL(blas_thread_shutdown_);
    if (openblas_get_parallel() != OPENBLAS_THREAD || !shut_down)
        return;
    openblas_set_num_threads(1);
    shut_down();
}

// The OpenMP build follows the calling thread's count in the runtime that it has loaded.
static bool follows_openmp(void) {
    return openblas_get_parallel() == OPENBLAS_OPENMP && PD_OPTIONAL(omp_get_max_threads) &&
           PD_OPTIONAL(omp_set_num_threads);
}

pd_serial_blas pd_serial_blas_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    pd_gate_enter(most_callers);
    pd_serial_blas serial = {0};
    if (follows_openmp()) {
        serial.openmp_threads = PD_OPTIONAL(omp_get_max_threads)();
        PD_OPTIONAL(omp_set_num_threads)(1);
        return serial;
    }
    take_lock();
    // Setting any count would start threads that have ended.
    if (callers++ == 0 && (saved_threads = openblas_get_num_threads()) > 1)
        openblas_set_num_threads(1);
    release_lock();
    return serial;
}

void pd_serial_blas_free(pd_serial_blas *serial) {
    pd_gate_leave();
    if (follows_openmp()) {
        PD_OPTIONAL(omp_set_num_threads)(serial->openmp_threads);
        return;
    }
    take_lock();
    if (--callers == 0 && saved_threads > 1)
        openblas_set_num_threads(saved_threads);
    release_lock();
}
