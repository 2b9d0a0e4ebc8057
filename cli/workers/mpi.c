// Before each sum, and at the end, the ranks tell each other how they are. So a failure on one
// reaches the others at their next sum, and none waits for ever.
#include "cli/workers/workers.h"

#include <mpi.h>
#include <stdlib.h>

static polyad_workers workers = {.count = 1};
static bool is_started, has_parted;
static int64_t reporter; // the lowest rank that failed by itself

// Whether all ranks are well and about to sum this many values.
static bool all_agree(bool has_failed, int64_t count) {
    int64_t lowest[] = {has_failed ? workers.rank : workers.count, count, -count};
    MPI_Allreduce(MPI_IN_PLACE, lowest, 3, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD);
    reporter = lowest[0];
    has_parted = reporter < workers.count || lowest[1] != -lowest[2];
    return !has_parted;
}

static polyad_status sum(void *context, double *values, int64_t count) {
    (void)context;
    if (has_parted || !all_agree(false, count))
        return polyad_fail(POLYAD_ERROR_DATA, "the ranks fell out of step; each needs the same "
                                              "input, options and kind of processor");
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return POLYAD_OK;
}

// Starting MPI takes a while, so a process that no launcher started does without.
void workers_start(void) {
    is_started = getenv("PMIX_RANK") || getenv("PMI_RANK");
    if (!is_started)
        return;
    int level = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &workers.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &workers.count);
    workers.sum = sum;
}

polyad_workers workers_get(void) {
    return workers;
}

bool workers_finish(polyad_status status) {
    if (!is_started)
        return status != POLYAD_OK;
    if (!has_parted)
        all_agree(status != POLYAD_OK, -1);
    MPI_Finalize();
    return status != POLYAD_OK && (reporter == workers.rank || reporter == workers.count);
}
