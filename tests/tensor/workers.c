// Threads stand in for the processes that share a source.
#include "tests/support/barrier.h"
#include "tests/support/support.h"

#include <pthread.h>

SUITE(shared_statistics);

enum {
    WORKERS = 5,
    LAG_COUNT = 4
};

// One part is empty, and one is shorter than the longest lag.
static const int64_t STARTS[WORKERS + 1] = {0, 250, 250, 270, 400, 700};
static const int64_t LAGS[LAG_COUNT] = {0, 1, 7, 90};

static barrier meeting = BARRIER(WORKERS);
static const double *offered[WORKERS];

typedef struct {
    const polyad_tensor *samples; // of all workers
    int64_t epoch_length, rows_read;
    polyad_source source;
    polyad_tensor *mean, *lagged;
    polyad_status status;
} worker;

static polyad_status sum_over_threads(void *context, double *values, int64_t count) {
    double *totals = calloc((size_t)count, sizeof *totals);
    offered[((const worker *)context)->source.workers.rank] = values;
    wait_for_all(&meeting);
    for (int64_t i = 0; i < WORKERS * count; i++)
        totals[i % count] += offered[i / count][i % count];
    wait_for_all(&meeting);
    memcpy(values, totals, (size_t)count * sizeof *totals);
    free(totals);
    return POLYAD_OK;
}

static polyad_status read_row(void *context, int64_t first, const polyad_tensor *block,
                              int64_t *count, bool *ends_epoch) {
    worker *own = context;
    const int64_t t = own->source.workers.first + first;
    *count = t < STARTS[own->source.workers.rank + 1];
    *ends_epoch = *count && own->epoch_length && (t + 1) % own->epoch_length == 0;
    for (int64_t c = 0; *count && c < block->extent[1]; c++)
        set(block, 0, c, cell(own->samples, t, c));
    own->rows_read += *count;
    return POLYAD_OK;
}

static void *work(void *context) {
    worker *own = context;
    own->status = polyad_mean(&own->source, own->mean)
                      ?: polyad_lagged_covariances(&own->source, LAG_COUNT, LAGS, own->lagged);
    return NULL;
}

static void expect_as_alone(const polyad_tensor *x, int64_t epoch_length) {
    worker alone = {.source = polyad_source_of(x), .mean = empty(), .lagged = empty()};
    alone.source.epoch_length = epoch_length;
    work(&alone);
    OK(alone.status);
    worker team[WORKERS];
    pthread_t threads[WORKERS];
    for (int rank = 0; rank < WORKERS; rank++) {
        worker *own = &team[rank];
        *own = (worker){.samples = x,
                        .epoch_length = epoch_length,
                        .source = polyad_source_of_reader(x->type, x->extent[1], read_row, own),
                        .mean = empty(),
                        .lagged = empty()};
        own->source.workers = (polyad_workers){.sum = sum_over_threads,
                                               .context = own,
                                               .rank = rank,
                                               .count = WORKERS,
                                               .first = STARTS[rank]};
        CHECK(pthread_create(&threads[rank], NULL, work, own) == 0);
    }
    for (int rank = 0; rank < WORKERS; rank++)
        CHECK(pthread_join(threads[rank], NULL) == 0);
    for (int rank = 0; rank < WORKERS; rank++) {
        OK(team[rank].status);
        SAME(team[rank].mean, alone.mean, 1e-12);
        SAME(team[rank].lagged, alone.lagged, 1e-12);
        // One pass for the mean, and for the lags one to centre and one to multiply.
        CHECK(team[rank].rows_read == 3 * (STARTS[rank + 1] - STARTS[rank]));
    }
}

Test(shared_statistics, means_and_lagged_covariances_span_the_parts) {
    const int64_t epoch_lengths[] = {0, 125, 130, 135, 300};
    for (int i = 0; i < 5; i++)
        expect_as_alone(gaussian(i % 2 ? POLYAD_C128 : POLYAD_F64, SHAPE(STARTS[WORKERS], 3)),
                        epoch_lengths[i]);
}
