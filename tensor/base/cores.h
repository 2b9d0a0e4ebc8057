// The cores that the program may run on.
#pragma once

#include <pthread.h>

// Those of the calling thread's and the main thread's affinity masks.
int pd_core_count(void);

// Lets a helper use any of the caller's cores but its present one. A thread that wakes is otherwise
// put on its waker's core if the others look busy, as they do while another library's threads spin.
void pd_keep_apart(pthread_t helper);
