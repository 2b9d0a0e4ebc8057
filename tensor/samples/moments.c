// The pass that takes moments:  moment[i, j, ...] = mean over the samples y of y_i y_j ...
#include "tensor/samples/moments.h"

#include "tensor/samples/staircase.h"

#include <string.h>

enum {
    SINGLE_SUM_LENGTH = 4096
}; // float32 sums move into double precision this often

static const double LANE_MEMORY = 2e9; // for the sums of all lanes; more channels get fewer lanes

typedef struct {
    pd_staircase_lane stairs[POLYAD_MAX_ORDER];
    double *totals[POLYAD_MAX_ORDER]; // float32 only
    int64_t pending;                  // samples since the last flush
} moment_lane;

typedef struct {
    int count;
    pd_staircase stairs[POLYAD_MAX_ORDER];
    double *results[POLYAD_MAX_ORDER];
    int64_t sizes[POLYAD_MAX_ORDER];
    moment_lane *lanes;
} moment_pass;

static polyad_status add_block(void *context, const pd_block *block, int lane_index) {
    const moment_pass *job = context;
    moment_lane *lane = &job->lanes[lane_index];
    lane->pending += block->rows;
    const bool flushes = lane->totals[0] && lane->pending >= SINGLE_SUM_LENGTH;
    for (int i = 0; i < job->count; i++) {
        PD_TRY(pd_staircase_add(&job->stairs[i], block, &lane->stairs[i]));
        if (flushes)
            PD_TRY(pd_staircase_flush(&job->stairs[i], &lane->stairs[i], lane->totals[i]));
    }
    if (flushes)
        lane->pending = 0;
    return POLYAD_OK;
}

polyad_status pd_copy_entries(const double *from, int64_t count, double *to) {
    for (int64_t first = 0; first < count; first += PD_ENTRIES_BETWEEN_CHECKS) {
        const size_t bytes = (size_t)pd_min(count - first, PD_ENTRIES_BETWEEN_CHECKS) * sizeof *to;
        PD_TRY(pd_check_interruption());
        from ? memcpy(to + first, from + first, bytes) : memset(to + first, 0, bytes);
    }
    return POLYAD_OK;
}

static polyad_status collect(const moment_pass *job, int i, int lanes, int64_t samples) {
    double *result = job->results[i];
    PD_TRY(pd_copy_entries(NULL, job->sizes[i], result));
    for (int lane = 0; lane < lanes; lane++)
        PD_TRY(pd_staircase_flush(&job->stairs[i], &job->lanes[lane].stairs[i], result));
    for (int64_t first = 0; first < job->sizes[i]; first += PD_ENTRIES_BETWEEN_CHECKS) {
        const int64_t end = pd_min(job->sizes[i], first + PD_ENTRIES_BETWEEN_CHECKS);
        PD_TRY(pd_check_interruption());
        for (int lane = 0; lane < lanes && job->lanes[lane].totals[i]; lane++)
            for (int64_t e = first; e < end; e++)
                result[e] += job->lanes[lane].totals[i][e];
        for (int64_t e = first; e < end; e++)
            result[e] /= (double)samples;
    }
    return POLYAD_OK;
}

polyad_status pd_moments(const pd_sample_view *view, const pd_series *moments) {
    const int64_t channels = pd_view_width(view);
    double entries = 0;
    for (int order = 2; order <= POLYAD_MAX_ORDER; order++)
        entries += moments->of_order[order] ? (double)polyad_symmetric_size(order, channels) : 0;
    pd_schedule schedule = pd_pass_schedule(view, entries / 12);
    schedule.lanes = (int)pd_min(schedule.lanes, 2 + (int64_t)(LANE_MEMORY / 8 / (entries + 1)));

    PD_AUTO(pd_scope) scope = {0};
    moment_pass job;
    job.count = 0;
    job.lanes = pd_scope_zeros(&scope, schedule.lanes, sizeof *job.lanes);
    for (int order = 2; order <= POLYAD_MAX_ORDER; order++) {
        if (!moments->of_order[order])
            continue;
        const int i = job.count++;
        job.results[i] = moments->of_order[order];
        job.sizes[i] = polyad_symmetric_size(order, channels);
        PD_TRY(pd_staircase_plan(&scope, view->is_single ? POLYAD_F32 : POLYAD_F64, order, channels,
                                 schedule.block_rows, &job.stairs[i]));
        for (moment_lane *lane = job.lanes; lane < job.lanes + schedule.lanes; lane++) {
            lane->stairs[i] = pd_staircase_lane_new(&scope, &job.stairs[i]);
            if (view->is_single)
                lane->totals[i] = pd_scope_zeros(&scope, job.sizes[i], sizeof(double));
        }
    }
    PD_TRY(scope.status);
    int64_t samples = 0;
    PD_TRY(pd_pass(view, schedule, add_block, &job, &samples));
    for (int i = 0; i < job.count; i++) {
        PD_TRY(collect(&job, i, schedule.lanes, samples));
        PD_TRY(pd_sum_across(view->source, job.results[i], job.sizes[i]));
    }
    return POLYAD_OK;
}
