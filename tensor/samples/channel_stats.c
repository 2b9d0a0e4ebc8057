#include "tensor/samples/channel_stats.h"

#include <math.h>

typedef struct {
    const polyad_source *source;
    int64_t stride;
    double *records; // for each lane, the four rows of a pd_column_totals
} totals_pass;

static pd_column_totals totals_of(const totals_pass *job, int record) {
    double *rows = job->records + 4 * job->stride * record;
    return (pd_column_totals){.sum = rows,
                              .lowest = rows + job->stride,
                              .highest = rows + 2 * job->stride,
                              .single_error = rows + 3 * job->stride};
}

static void merge_column(const pd_column_totals *more, int64_t from, const pd_column_totals *all,
                         int64_t c) {
    all->sum[c] += more->sum[from];
    all->lowest[c] = fmin(all->lowest[c], more->lowest[from]);
    all->highest[c] = fmax(all->highest[c], more->highest[from]);
    all->single_error[c] = fmax(all->single_error[c], more->single_error[from]);
}

// Adds the other records to the first.
static void merge_records(const totals_pass *job, int count) {
    const pd_column_totals all = totals_of(job, 0);
    for (int record = 1; record < count; record++) {
        const pd_column_totals more = totals_of(job, record);
        for (int64_t c = 0; c < job->stride; c++)
            merge_column(&more, c, &all, c);
    }
}

static polyad_status name_bad_sample(const polyad_source *source, const pd_block *block) {
    const double *values = block->data;
    for (int64_t i = 0; i < block->rows * block->stride; i++)
        if (!isfinite(values[i]))
            return PD_FAIL(POLYAD_ERROR_DATA,
                           "sample %" PRId64 " of channel %" PRId64 " (counting from 0) is %s",
                           pd_sample_in(source, block, i / block->stride),
                           i % block->stride / pd_parts(source->samples.type),
                           isnan(values[i]) ? "NaN" : "infinite");
    return PD_FAIL(POLYAD_ERROR_DATA, "the samples are so large that their sum overflows");
}

// The places that narrow samples leave in their last line repeat them, and add to no sum.
static void add_last_line(double *line, int64_t used, const pd_column_totals *totals) {
    double sums[PD_LINE_DOUBLES];
    for (int64_t c = used; c < PD_LINE_DOUBLES; c++) {
        line[c] = line[c - used];
        sums[c] = totals->sum[c];
    }
    pd_kernels_for(POLYAD_F64)->add_totals(line, 1, PD_LINE_DOUBLES, totals);
    for (int64_t c = used; c < PD_LINE_DOUBLES; c++)
        totals->sum[c] = sums[c];
}

static polyad_status add_block(void *context, const pd_block *block, int lane) {
    const totals_pass *job = context;
    const pd_column_totals totals = totals_of(job, lane);
    const int64_t entries = block->rows * block->stride;
    const int64_t rest = entries % job->stride;
    pd_kernels_for(POLYAD_F64)
        ->add_totals(block->data, entries / job->stride, job->stride, &totals);
    if (rest > 0)
        add_last_line((double *)block->data + entries - rest, rest, &totals);
    for (int64_t c = 0; c < job->stride; c++)
        if (!isfinite(totals.sum[c]))
            return name_bad_sample(job->source, block);
    return POLYAD_OK;
}

double pd_scale_for(double magnitude) {
    return magnitude > 0 ? ldexp(1, -ilogb(fmin(fmax(magnitude, DBL_MIN), DBL_MAX))) : 1;
}

// Adds what real channel `part` shows to its channel c.
static void summarize_part(const pd_column_totals *totals, int64_t part, int64_t c,
                           const pd_channel_stats *stats) {
    const double lowest = totals->lowest[part];
    const double highest = totals->highest[part];
    const double mean = stats->mean[part] =
        fmin(fmax(totals->sum[part] / (double)stats->samples, lowest), highest);
    stats->needs_double[c] |= totals->single_error[part] != 0;
    stats->peak[c] = fmax(stats->peak[c], fmax(highest - mean, mean - lowest));
    stats->scale[c] = pd_scale_for(stats->peak[c]);
}

polyad_status pd_channel_stats_take(pd_scope *scope, const polyad_source *source,
                                    pd_channel_stats *stats) {
    const pd_sample_view view = {.source = source};
    const int64_t channels = pd_real_channels(source);
    const int64_t stride = pd_block_stride(channels, false);
    const pd_schedule schedule = pd_narrow_schedule(&view, 0);
    const size_t record_size = 4 * (size_t)stride * sizeof(double);
    totals_pass job = {.source = source,
                       .stride = stride,
                       .records = pd_scope_zeros(scope, schedule.lanes, record_size)};
    stats->mean = pd_scope_array(scope, channels, sizeof(double));
    stats->peak = pd_scope_zeros(scope, channels, sizeof(double));
    stats->scale = pd_scope_array(scope, channels, sizeof(double));
    stats->needs_double = pd_scope_zeros(scope, channels, sizeof(bool));
    PD_TRY(scope->status);
    for (int lane = 0; lane < schedule.lanes; lane++) {
        const pd_column_totals totals = totals_of(&job, lane);
        for (int64_t c = 0; c < stride; c++) {
            totals.lowest[c] = INFINITY;
            totals.highest[c] = -INFINITY;
        }
    }
    PD_TRY(pd_pass(&view, schedule, add_block, &job, &stats->samples));
    if (stats->samples == 0)
        return PD_FAIL(POLYAD_ERROR_DATA, "there are no samples%s",
                       pd_leaves_out(source) ? " but those left out" : "");
    merge_records(&job, schedule.lanes);
    const pd_column_totals own = totals_of(&job, 0);
    for (int64_t c = schedule.narrow_stride; schedule.narrow_stride && c < stride; c++)
        merge_column(&own, c, &own, c % schedule.narrow_stride);
    if (source->workers.sum) {
        void *records = NULL;
        PD_TRY(pd_gather_across(scope, source, job.records, record_size, &records));
        job.records = records;
        merge_records(&job, source->workers.count);
    }
    const pd_column_totals totals = totals_of(&job, 0);
    for (int64_t c = 0; c < channels; c++) {
        if (!isfinite(totals.sum[c]))
            return name_bad_sample(source, &(pd_block){0});
        summarize_part(&totals, c, c / pd_parts(source->samples.type), stats);
    }
    return POLYAD_OK;
}
