// Many independent items on all threads, with pauses in which the caller can cancel.
#pragma once

#include "decomp/solvers/monitor.h"

typedef struct {
    int64_t count;
    int64_t together; // the items in a task
    double cycles;    // for one item, roughly
    polyad_status (*run)(void *context, int64_t first, int64_t count);
    void *context;
} pd_rounds;

// Counts the items as the monitor's iterations, and reports them with its residual every few
// hundredths of a second. Once the monitor is cancelled, no more are run.
polyad_status pd_run_rounds(const pd_rounds *rounds, pd_monitor *monitor);

static inline bool pd_is_cancelled(const pd_monitor *monitor) {
    return monitor->convergence.stop == POLYAD_CANCELLED;
}
