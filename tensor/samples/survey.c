#include "tensor/samples/survey.h"

#include <math.h>

typedef struct {
    const polyad_source *source;
    pd_column_totals *lanes;
} survey_pass;

static polyad_status name_bad_sample(const polyad_source *source, const pd_block *block) {
    const double *values = block->data;
    for (int64_t i = 0; i < block->rows * block->stride; i++)
        if (!isfinite(values[i]))
            return PD_FAIL(POLYAD_ERROR_DATA,
                           "sample %" PRId64 " of channel %" PRId64 " (counting from 0) is %s",
                           block->first + i / block->stride,
                           i % block->stride / pd_parts(source->samples.type),
                           isnan(values[i]) ? "NaN" : "infinite");
    return PD_FAIL(POLYAD_ERROR_DATA, "the samples are so large that their sum overflows");
}

static polyad_status survey_block(void *context, const pd_block *block, int lane) {
    const survey_pass *job = context;
    const pd_column_totals *totals = &job->lanes[lane];
    pd_kernels_for(POLYAD_F64)->survey(block->data, block->rows, block->stride, totals);
    for (int64_t c = 0; c < block->stride; c++)
        if (!isfinite(totals->sum[c]))
            return name_bad_sample(job->source, block);
    return POLYAD_OK;
}

double pd_scale_for(double magnitude) {
    return magnitude > 0 ? ldexp(1, -ilogb(fmin(fmax(magnitude, DBL_MIN), DBL_MAX))) : 1;
}

// Adds what real channel `part` shows to its channel c.
static void summarize_part(const pd_column_totals *lanes, int count, int64_t part, int64_t c,
                           const pd_survey *survey) {
    double mean = 0;
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (const pd_column_totals *lane = lanes; lane < lanes + count; lane++) {
        mean += lane->sum[part] / (double)survey->samples;
        lowest = fmin(lowest, lane->lowest[part]);
        highest = fmax(highest, lane->highest[part]);
        survey->needs_double[c] |= lane->single_error[part] != 0;
    }
    mean = survey->mean[part] = fmin(fmax(mean, lowest), highest);
    survey->peak[c] = fmax(survey->peak[c], fmax(highest - mean, mean - lowest));
    survey->scale[c] = pd_scale_for(survey->peak[c]);
}

polyad_status pd_survey_take(pd_scope *scope, const polyad_source *source, pd_survey *survey) {
    const pd_feed feed = {source};
    const int64_t channels = pd_real_channels(source);
    const int64_t stride = pd_block_stride(channels, false);
    const pd_schedule schedule = pd_feed_schedule(&feed, 0);
    survey_pass job = {source, pd_scope_array(scope, schedule.lanes, sizeof *job.lanes)};
    double *totals = pd_scope_zeros(scope, schedule.lanes * stride, 4 * sizeof *totals);
    survey->mean = pd_scope_array(scope, channels, sizeof(double));
    survey->peak = pd_scope_zeros(scope, channels, sizeof(double));
    survey->scale = pd_scope_array(scope, channels, sizeof(double));
    survey->needs_double = pd_scope_zeros(scope, channels, sizeof(bool));
    PD_TRY(scope->status);
    for (int lane = 0; lane < schedule.lanes; lane++, totals += 4 * stride) {
        job.lanes[lane] =
            (pd_column_totals){totals, totals + stride, totals + 2 * stride, totals + 3 * stride};
        for (int64_t c = 0; c < stride; c++) {
            job.lanes[lane].lowest[c] = INFINITY;
            job.lanes[lane].highest[c] = -INFINITY;
        }
    }
    PD_TRY(pd_pass(&feed, schedule, survey_block, &job, &survey->samples));
    if (survey->samples == 0)
        return PD_FAIL(POLYAD_ERROR_DATA, "there are no samples");
    for (int64_t c = 0; c < channels; c++)
        summarize_part(job.lanes, schedule.lanes, c, c / pd_parts(source->samples.type), survey);
    return POLYAD_OK;
}
