// Lagged covariances: one product for each lag, over a window that slides along the samples.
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
    polyad_tensor sums;
    double *pairs;
} lagged_pass;

static polyad_status add_samples(lagged_pass *job, const polyad_tensor *samples,
                                 const pd_sample_view *view) {
    const polyad_type type = job->window.type;
    const int64_t end = job->held + samples->extent[0];
    const polyad_tensor fresh = pd_range(&job->window, 0, job->held, samples->extent[0]);
    const polyad_source piece = polyad_source_of(samples);
    PD_TRY(pd_project(&(pd_sample_view){.source = &piece,
                                        .centre = view->centre,
                                        .scale = view->scale,
                                        .projection = view->projection},
                      NULL, NULL, &fresh));
    for (int64_t i = 0; i < job->count; i++) {
        const int64_t first = pd_max(job->held, job->lags[i]);
        if (first >= end)
            continue;
        const polyad_tensor later = pd_range(&job->window, 0, first, end - first);
        const polyad_tensor earlier = pd_range(&job->window, 0, first - job->lags[i], end - first);
        const polyad_tensor columns = pd_transposed(&later);
        const polyad_tensor sum = pd_select(&job->sums, 0, i);
        PD_TRY(pd_matmul_with(PD_ACCUMULATE | PD_CONJUGATE_B, &columns, &earlier, &sum));
        job->pairs[i] += (double)(end - first);
    }
    const int64_t row = job->window.stride[0];
    job->held = pd_min(end, job->longest);
    memmove(job->window.data, pd_advance(type, job->window.data, (end - job->held) * row),
            (size_t)(job->held * row * pd_bytes(type)));
    return POLYAD_OK;
}

static polyad_status slide_window(lagged_pass *job, const pd_sample_view *view) {
    const int64_t step = job->window.extent[0] - job->longest;
    PD_AUTO(pd_scope) scope = {0};
    pd_reading reading = pd_reading_start(&scope, view->source, true);
    PD_TRY(scope.status);
    do {
        PD_TRY(pd_reading_next(&reading));
        for (int64_t first = 0; first < reading.chunk.extent[0]; first += step) {
            const polyad_tensor samples =
                pd_range(&reading.chunk, 0, first, pd_min(step, reading.chunk.extent[0] - first));
            PD_TRY(add_samples(job, &samples, view));
        }
        job->held = reading.ends_epoch ? 0 : job->held;
    } while (reading.chunk.extent[0] > 0);
    return POLYAD_OK;
}

// Some pairs span two workers' parts. A pass without lags leaves each part's end in its window.
static polyad_status continue_previous_worker(lagged_pass *job, const pd_sample_view *view) {
    const int rank = view->source->workers.rank;
    const size_t size = (size_t)(job->longest * job->window.stride[0] * pd_bytes(job->window.type));
    lagged_pass dry = *job;
    dry.count = 0;
    pd_fill(0, &dry.window);
    PD_TRY(slide_window(&dry, view));
    PD_AUTO(pd_scope) scope = {0};
    void *windows = NULL;
    void *lengths = NULL;
    PD_TRY(pd_gather_across(&scope, view->source, dry.window.data, size, &windows));
    PD_TRY(pd_gather_across(&scope, view->source, &(double){(double)dry.held}, sizeof(double),
                            &lengths));
    if (rank > 0) {
        memcpy(job->window.data, (char *)windows + (size_t)(rank - 1) * size, size);
        job->held = (int64_t)((double *)lengths)[rank - 1];
    }
    return POLYAD_OK;
}

polyad_status pd_lagged_covariances(const pd_sample_view *view, int64_t count, const int64_t *lags,
                                    const polyad_tensor *out) {
    const polyad_source *source = view->source;
    const int64_t total = view->expected_samples;
    const polyad_type type = pd_double_type(source->samples.type);
    const int64_t channels = out->extent[1];
    lagged_pass job = {.count = count, .lags = lags};
    for (int64_t i = 0; i < count; i++) {
        PD_REQUIRE(lags[i] >= 0 && lags[i] < total,
                   "the lag %" PRId64 " lies outside 0 to %" PRId64, lags[i], total - 1);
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
    PD_TRY(scope.status);
    if (source->workers.sum)
        PD_TRY(continue_previous_worker(&job, view));
    PD_TRY(slide_window(&job, view));
    PD_TRY(pd_sum_across(source, job.pairs, count));
    PD_TRY(pd_sum_across(source, job.sums.data, polyad_tensor_size(out) * pd_parts(type)));
    for (int64_t i = 0; i < count; i++) {
        if (job.pairs[i] == 0)
            return PD_FAIL(POLYAD_ERROR_DATA, "no epoch is longer than the lag %" PRId64, lags[i]);
        const polyad_tensor sum = pd_select(&job.sums, 0, i);
        pd_scale(1 / job.pairs[i], &sum, &sum);
    }
    pd_copy(&job.sums, out);
    return POLYAD_OK;
}
