#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for dladdr
#include "tensor/base/pool.h"

#include "tensor/base/cores.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

// Long enough to bridge the serial steps of a solver. A waiting thread yields its core meanwhile.
static const double SPIN_SECONDS = 5e-4;

typedef enum {
    IDLE,
    OFFERED,
    RUNNING,
    STOPPING
} helper_state;

typedef struct helper {
    _Atomic helper_state state;
    atomic_int sleepers;
    pd_share *run;
    void *job;
    int share;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct helper *next;
} helper;

static pthread_key_t first_helper;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// The latest time at which a waiting caller looks up again.
static struct timespec soon(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    const long nanoseconds = time.tv_nsec + 20000000;
    return (struct timespec){.tv_sec = time.tv_sec + nanoseconds / 1000000000,
                             .tv_nsec = nanoseconds % 1000000000};
}

// An impatient thread may return while the state still holds.
static void wait_while(helper *own, helper_state state, bool is_patient) {
    for (int spins = 0; spins < 200 && own->state == state; spins++)
        atomic_signal_fence(memory_order_seq_cst);
    const double end = own->state == state ? now() + SPIN_SECONDS : 0;
    while (own->state == state && now() < end)
        sched_yield();
    if (own->state != state)
        return;
    pthread_mutex_lock(&own->lock);
    own->sleepers++;
    while (is_patient && own->state == state)
        pthread_cond_wait(&own->changed, &own->lock);
    if (!is_patient && own->state == state) {
        const struct timespec limit = soon();
        pthread_cond_timedwait(&own->changed, &own->lock, &limit);
    }
    own->sleepers--;
    pthread_mutex_unlock(&own->lock);
}

static void set_state(helper *own, helper_state state) {
    own->state = state;
    if (own->sleepers == 0)
        return;
    pthread_mutex_lock(&own->lock);
    pthread_cond_broadcast(&own->changed);
    pthread_mutex_unlock(&own->lock);
}

static bool take_offer(helper *own, helper_state next) {
    return atomic_compare_exchange_strong(&own->state, &(helper_state){OFFERED}, next);
}

static void *run_helper(void *context) {
    helper *own = context;

    for (wait_while(own, IDLE, true); own->state != STOPPING; wait_while(own, IDLE, true)) {
        if (take_offer(own, RUNNING)) {
            own->run(own->job, own->share);
            set_state(own, IDLE);
        }
    }
    return NULL;
}

static void free_helpers(helper *first) {
    for (helper *next = NULL; first; first = next) {
        next = first->next;
        free(first);
    }
}

static void stop_helpers(void *first) {
    for (helper *own = first; own; own = own->next) {
        set_state(own, STOPPING);
        pthread_join(own->thread, NULL);
    }
    free_helpers(first);
}

// A forked child has none of the threads.
static void reset_after_fork(void) {
    free_helpers(pthread_getspecific(first_helper));
    pthread_setspecific(first_helper, NULL);
}

// Helpers outlive a call, so dlclose must leave their code in place. This serves where the linker
// cannot say so, and in a plug-in that holds the static library.
static void stay_loaded(void) {
    Dl_info own;
    if (dladdr(&first_helper, &own) &&
        !dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
        dlerror(); // this is the program itself
}

static void prepare(void) {
    stay_loaded();
    pthread_key_create(&first_helper, stop_helpers);
    pthread_atfork(NULL, NULL, reset_after_fork);
}

// NULL if the system has no room for it. Signals are left to the program's own threads.
static helper *start_helper(void) {
    helper *own = malloc(sizeof *own);
    if (!own)
        return NULL;
    *own = (helper){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool has_started = pthread_create(&own->thread, NULL, run_helper, own) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!has_started) {
        free(own);
        return NULL;
    }
    pd_keep_apart(own->thread);
    return own;
}

void pd_pool_run(int count, pd_share *run, void (*look_up)(void *job), void *job) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    helper *first = pthread_getspecific(first_helper);
    int offered = 1;
    for (helper **link = &first; offered < count && (*link || (*link = start_helper()));
         link = &(*link)->next) {
        (*link)->run = run;
        (*link)->job = job;
        (*link)->share = offered++;
        if ((*link)->sleepers > 0)
            pd_keep_apart((*link)->thread);
        set_state(*link, OFFERED);
    }
    pthread_setspecific(first_helper, first);
    run(job, 0);
    for (int share = offered; share < count; share++)
        run(job, share);
    helper *own = first;
    for (int share = 1; share < offered; share++, own = own->next)
        if (take_offer(own, IDLE))
            run(job, share);
    own = first;
    for (int share = 1; share < offered; share++, own = own->next)
        for (wait_while(own, RUNNING, false); own->state == RUNNING;
             wait_while(own, RUNNING, false))
            look_up(job);
}
