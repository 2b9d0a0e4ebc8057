#include "decomp/solvers/rounds.h"

#include "tensor/base/integers.h"
#include "tensor/base/threads.h"

#include <time.h>

static const double SECONDS_IN_A_ROUND = 0.03;

typedef struct {
    const pd_rounds *rounds;
    int64_t first;
} one_round;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static polyad_status run_task(void *context, int64_t index, int worker) {
    (void)worker;
    const one_round *present = context;
    const pd_rounds *rounds = present->rounds;
    const int64_t first = present->first + index * rounds->together;
    return rounds->run(rounds->context, first, pd_min(rounds->together, rounds->count - first));
}

// The clock only sets when the pauses come. The tasks, and so the results, do not depend on it.
polyad_status pd_run_rounds(const pd_rounds *rounds, pd_monitor *monitor) {
    const int workers = pd_workers(rounds->cycles * (double)rounds->count);
    const int64_t fewest = 4 * (int64_t)workers;
    polyad_convergence *state = &monitor->convergence;
    one_round present = {.rounds = rounds};
    for (int64_t tasks = fewest; present.first < rounds->count && !pd_is_cancelled(monitor);) {
        const int64_t count = pd_min(tasks * rounds->together, rounds->count - present.first);
        const double start = now();
        PD_TRY(pd_parallel(workers, pd_divide_up(count, rounds->together), run_task, &present));
        tasks = now() - start < SECONDS_IN_A_ROUND ? pd_min(2 * tasks, 16 * fewest)
                                                   : pd_max(tasks / 2, fewest);
        present.first += count;
        state->iterations += count;
        if (!pd_control_report(&monitor->control, state->iterations, state->residual))
            state->stop = POLYAD_CANCELLED;
    }
    return POLYAD_OK;
}
