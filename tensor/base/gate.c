#include "tensor/base/gate.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_room = PTHREAD_COND_INITIALIZER;
static int inside;
static _Thread_local pd_gate_hold own;

// The child has no thread but the one that forked, so no other holds a place or waits for one.
static void reset_after_fork(void) {
    pthread_mutex_init(&lock, NULL);
    pthread_cond_init(&has_room, NULL);
    inside = own.depth > 0;
}

static void guard_forks(void) {
    pthread_atfork(NULL, NULL, reset_after_fork);
}

void pd_gate_resume(pd_gate_hold hold) {
    if (hold.depth == 0)
        return;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_forks);
    pthread_mutex_lock(&lock);
    while (inside >= hold.places)
        pthread_cond_wait(&has_room, &lock);
    inside++;
    pthread_mutex_unlock(&lock);
    own = hold;
}

pd_gate_hold pd_gate_suspend(void) {
    const pd_gate_hold hold = own;
    if (hold.depth == 0)
        return hold;
    own.depth = 0;
    pthread_mutex_lock(&lock);
    inside--;
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&has_room);
    return hold;
}

void pd_gate_enter(int places) {
    if (own.depth > 0)
        own.depth++;
    else
        pd_gate_resume((pd_gate_hold){.depth = 1, .places = places});
}

void pd_gate_leave(void) {
    if (own.depth > 1)
        own.depth--;
    else
        pd_gate_suspend();
}
