// Each calling thread's own helpers.
#pragma once

// Does one share of a job. Share 0 runs on the caller.
typedef void pd_share(void *job, int share);

// Runs shares 0 to count - 1 and waits for them. The caller takes over any that no helper has
// begun, so a busy machine makes this no slower than one thread. While it has to wait, it calls
// `look_up` many times a second.
void pd_pool_run(int count, pd_share *run, void (*look_up)(void *job), void *job);
