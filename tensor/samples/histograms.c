#include "tensor/samples/histograms.h"

#include "tensor/linalg/matrix.h"

#include <string.h>

enum {
    STRETCHES = 32
};

typedef struct {
    polyad_type type;
    int64_t channels, first_sample, stretch;
    double **counts; // of each lane
} histogram_pass;

static polyad_status add_block(void *context, const pd_block *block, int lane) {
    const histogram_pass *job = context;
    for (int64_t done = 0, rows = 0; done < block->rows; done += rows) {
        const int64_t sample = job->first_sample + block->first + done;
        rows = pd_min(block->rows - done, job->stretch - sample % job->stretch);
        pd_kernels_for(job->type)->count_warped(
            &(pd_scoring){.rows = rows,
                          .columns = job->channels,
                          .stride = block->stride,

                          .samples = pd_advance(job->type, block->data, done * block->stride)},
            job->counts[lane] + sample / job->stretch % 2 * job->channels * PD_SPLINE_BINS);
    }
    return POLYAD_OK;
}

polyad_status pd_warped_histograms(const pd_sample_view *view, double *counts) {
    const int64_t channels = pd_view_width(view);
    const int64_t size = 2 * channels * PD_SPLINE_BINS;
    const pd_schedule schedule = pd_pass_schedule(view, 3 * (double)channels);
    polyad_span part;
    PD_TRY(pd_kept_part(view->source, &part));
    PD_AUTO(pd_scope) scope = {0};
    histogram_pass job = {.type = view->is_single ? POLYAD_F32 : POLYAD_F64,
                          .channels = channels,

                          .first_sample = part.first,
                          .stretch = pd_divide_up(view->expected_samples, STRETCHES),
                          .counts = pd_scope_array(&scope, schedule.lanes, sizeof *job.counts)};
    for (int lane = 0; job.counts && lane < schedule.lanes; lane++)
        job.counts[lane] = lane ? pd_scope_zeros(&scope, size, sizeof *counts)
                                : memset(counts, 0, (size_t)size * sizeof *counts);
    PD_TRY(scope.status);
    PD_TRY(pd_pass(view, schedule, add_block, &job, NULL));
    for (int lane = 1; lane < schedule.lanes; lane++)
        pd_real_combine(size, 1, counts, 1, job.counts[lane], counts);
    return pd_sum_across(view->source, counts, size);
}
