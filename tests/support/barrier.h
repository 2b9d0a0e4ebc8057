// Holds threads until all have come. Not every system has pthread_barrier_t.
#pragma once

#include <pthread.h>

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t opened;
    long arrivals;
    int threads;
} barrier;

#define BARRIER(count)                                                                             \
    { .lock = PTHREAD_MUTEX_INITIALIZER, .opened = PTHREAD_COND_INITIALIZER, .threads = (count) }

static inline void wait_for_all(barrier *place) {
    pthread_mutex_lock(&place->lock);
    const long round = place->arrivals++ / place->threads;
    if (place->arrivals % place->threads == 0)
        pthread_cond_broadcast(&place->opened);
    while (place->arrivals / place->threads == round)
        pthread_cond_wait(&place->opened, &place->lock);
    pthread_mutex_unlock(&place->lock);
}
