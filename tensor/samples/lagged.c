// Lagged covariances  R[lag] = mean over t of y(t) y(t - lag)',  for pairs within one epoch: one
// product for each lag, over a window that slides along the samples.
#include "tensor/linalg/matrix.h"
#include "tensor/samples/moments.h"

#include <string.h>

enum {
    WINDOW_BYTES = 1 << 20
};

typedef struct {
    int64_t count;
    const int64_t *lags;
    int64_t longest;
    polyad_tensor window; // the epoch's latest samples, then the new ones
    int64_t held;
    polyad_tensor head; // among workers: the part's first samples, up to its first break
    int64_t head_length;
    bool has_break;
    polyad_tensor sums;
    double *pairs;
} lagged_pass;

// Adds the pairs of lag number i whose later sample is new and lies before `end` in the window.
static polyad_status add_pairs(lagged_pass *job, int64_t i, int64_t end) {
    const int64_t first = pd_max(job->held, job->lags[i]);
    if (first >= end)
        return POLYAD_OK;
    PD_TRY(pd_check_interruption());
    const polyad_tensor later = pd_range(&job->window, 0, first, end - first);
    const polyad_tensor earlier = pd_range(&job->window, 0, first - job->lags[i], end - first);
    const polyad_tensor columns = pd_transposed(&later);
    const polyad_tensor sum = pd_select(&job->sums, 0, i);
    job->pairs[i] += (double)(end - first);
    return pd_matmul_with(PD_ACCUMULATE | PD_CONJUGATE_B, &columns, &earlier, &sum);
}

static size_t bytes_of_rows(const lagged_pass *job, int64_t rows) {
    return (size_t)(rows * job->window.stride[0] * pd_bytes(job->window.type));
}

static char *row_at(const polyad_tensor *samples, int64_t row) {
    return pd_advance(samples->type, samples->data, row * samples->stride[0]);
}

// Keeps the last of the window's `end` samples that a lag can reach.
static void slide(lagged_pass *job, int64_t end) {
    job->held = pd_min(end, job->longest);
    memmove(job->window.data, row_at(&job->window, end - job->held), bytes_of_rows(job, job->held));
}

static polyad_status add_samples(lagged_pass *job, const polyad_tensor *samples,
                                 const pd_sample_view *view) {
    const int64_t end = job->held + samples->extent[0];
    const polyad_tensor fresh = pd_range(&job->window, 0, job->held, samples->extent[0]);
    const polyad_source piece = polyad_source_of(samples);
    PD_TRY(pd_project(&(pd_sample_view){.source = &piece,
                                        .centre = view->centre,
                                        .scale = view->scale,
                                        .projection = view->projection},
                      NULL, NULL, &fresh));
    const int64_t for_head = pd_min(fresh.extent[0], job->head.extent[0] - job->head_length);
    if (for_head > 0 && !job->has_break) {
        memcpy(row_at(&job->head, job->head_length), fresh.data, bytes_of_rows(job, for_head));
        job->head_length += for_head;
    }
    for (int64_t i = 0; i < job->count; i++)
        PD_TRY(add_pairs(job, i, end));
    slide(job, end);
    return POLYAD_OK;
}

static polyad_status add_own_part(lagged_pass *job, const pd_sample_view *view) {
    const int64_t step = job->window.extent[0] - job->longest;
    PD_AUTO(pd_scope) scope = {0};
    pd_reading reading = pd_reading_start(&scope, view->source, true);
    PD_TRY(scope.status);
    do {
        PD_TRY(pd_reading_next(&reading));
        job->held = reading.follows_gap ? 0 : job->held;
        job->has_break |= reading.follows_gap;
        for (int64_t first = 0; first < reading.chunk.extent[0]; first += step) {
            const polyad_tensor samples =
                pd_range(&reading.chunk, 0, first, pd_min(step, reading.chunk.extent[0] - first));
            PD_TRY(add_samples(job, &samples, view));
        }
        job->held = reading.ends_epoch ? 0 : job->held;
        job->has_break |= reading.ends_epoch;
    } while (reading.chunk.extent[0] > 0);
    return POLYAD_OK;
}

// How a worker's part ends, in doubles so that it can be gathered.
typedef struct {
    double held, has_break;
} part_end;

// Adds the pairs whose later sample is in this worker's head, and whose earlier one is in a part
// before it. Each worker's window holds the tail of its part.
static polyad_status add_pairs_across_parts(lagged_pass *job, const polyad_source *source) {
    const size_t tail_size = bytes_of_rows(job, job->longest);
    const part_end own = {.held = (double)job->held, .has_break = job->has_break};
    memset(row_at(&job->window, job->held), 0, bytes_of_rows(job, job->longest - job->held));
    PD_AUTO(pd_scope) scope = {0};
    void *tails = NULL;
    void *ends = NULL;
    PD_TRY(pd_gather_across(&scope, source, job->window.data, tail_size, &tails));
    PD_TRY(pd_gather_across(&scope, source, &own, sizeof own, &ends));
    job->held = 0;
    for (int rank = 0; rank < source->workers.rank; rank++) {
        const part_end *end = (const part_end *)ends + rank;
        job->held = end->has_break != 0 ? 0 : job->held;
        memcpy(row_at(&job->window, job->held), (char *)tails + (size_t)rank * tail_size,
               bytes_of_rows(job, (int64_t)end->held));
        slide(job, job->held + (int64_t)end->held);
    }
    memcpy(row_at(&job->window, job->held), job->head.data, bytes_of_rows(job, job->head_length));
    for (int64_t i = 0; i < job->count; i++)
        PD_TRY(add_pairs(job, i, job->held + pd_min(job->head_length, job->lags[i])));
    return POLYAD_OK;
}

static polyad_status take_covariances(const pd_sample_view *view, int64_t count,
                                      const int64_t *lags, bool needs_pairs,
                                      const polyad_tensor *out) {
    const polyad_source *source = view->source;
    const int64_t total = view->expected_samples;
    const polyad_type type = pd_double_type(source->samples.type);
    const int64_t channels = out->extent[1];
    lagged_pass job = {.count = count, .lags = lags};
    for (int64_t i = 0; i < count; i++) {
        PD_REQUIRE(lags[i] >= 0, "the lag %" PRId64 " is negative", lags[i]);
        PD_REQUIRE(lags[i] < total,
                   "the lag %" PRId64 " lies outside the %" PRId64 " samples; choose shorter lags",
                   lags[i], total);
        job.longest = pd_max(job.longest, lags[i]);
    }
    const int64_t step =
        pd_min(total, pd_max(pd_max(job.longest, 512), WINDOW_BYTES / pd_bytes(type) / channels));
    PD_AUTO(pd_scope) scope = {0};

    job.window = pd_scope_matrix(&scope, type, job.longest + step, channels);
    job.sums = polyad_tensor_view(
        type, pd_scope_zeros(&scope, polyad_tensor_size(out), (size_t)pd_bytes(type)), 3,
        out->extent, NULL);
    job.pairs = pd_scope_zeros(&scope, count, sizeof *job.pairs);
    job.head = pd_scope_matrix(&scope, type, source->workers.sum ? job.longest : 0, channels);
    PD_TRY(scope.status);
    PD_TRY(add_own_part(&job, view));
    if (source->workers.sum)
        PD_TRY(add_pairs_across_parts(&job, source));
    PD_TRY(pd_sum_across(source, job.pairs, count));
    PD_TRY(pd_sum_across(source, job.sums.data, polyad_tensor_size(out) * pd_parts(type)));
    for (int64_t i = 0; i < count; i++) {
        if (job.pairs[i] == 0 && needs_pairs)
            return PD_FAIL(POLYAD_ERROR_DATA, "no epoch is longer than the lag %" PRId64, lags[i]);
        const polyad_tensor sum = pd_select(&job.sums, 0, i);
        pd_scale(job.pairs[i] > 0 ? 1 / job.pairs[i] : 0, &sum, &sum);
    }
    pd_copy(&job.sums, out);
    return POLYAD_OK;
}

polyad_status pd_lagged_covariances(const pd_sample_view *view, int64_t count, const int64_t *lags,
                                    const polyad_tensor *out) {
    return take_covariances(view, count, lags, true, out);
}

polyad_status pd_autocovariances(const pd_sample_view *view, int64_t count, const int64_t *lags,
                                 double *out) {
    const int64_t n = view->projection->extent[0];
    PD_AUTO(polyad_tensor) all = {0};
    PD_TRY(pd_tensor_new(view->projection->type, 3, (int64_t[]){count, n, n}, &all));
    PD_TRY(take_covariances(view, count, lags, false, &all));
    for (int64_t i = 0; i < count * n; i++)
        out[i] = creal(pd_get(all.type, all.data, i * n + i % n));
    return POLYAD_OK;
}
