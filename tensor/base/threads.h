// Work is cut into tasks before it runs, and partial sums
// are added in task order, so results do not depend on scheduling.
#pragma once

#include "tensor/base/status.h"

// How many threads work of about this many processor cycles deserves. 1 inside a task.
int pd_workers(double cycles);

// Runs tasks 0 to count - 1. A failure gives the status and message of the first task that failed.
polyad_status pd_parallel(int workers, int64_t count, polyad_task *task, void *context);
