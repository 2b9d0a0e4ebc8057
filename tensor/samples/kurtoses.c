#include "tensor/samples/kurtoses.h"

// Sums over the samples, for each lane and real channel. Workers exchange them as doubles.
typedef struct {
    double second, fourth;       // of the channel
    double cross, squared_cross; // of its product with the imaginary part that follows it
} power_sums;

typedef struct {
    int64_t width;
    bool is_complex;
    power_sums *sums;
} power_pass;

static polyad_status add_block(void *context, const pd_block *block, int lane) {
    const power_pass *job = context;
    power_sums *sums = job->sums + lane * job->width;
    for (int64_t t = 0; t < block->rows; t++) {
        const double *y = (const double *)block->data + t * block->stride;
        for (int64_t c = 0; c < job->width; c++) {
            sums[c].second += y[c] * y[c];
            sums[c].fourth += y[c] * y[c] * y[c] * y[c];
        }
        for (int64_t c = 0; job->is_complex && c < job->width; c += 2) {
            sums[c].cross += y[c] * y[c + 1];
            sums[c].squared_cross += y[c] * y[c] * y[c + 1] * y[c + 1];
        }
    }
    return POLYAD_OK;
}

polyad_status pd_kurtoses(const pd_sample_view *view, double *kurtoses) {
    const int64_t width = pd_view_width(view);
    const int64_t parts = pd_parts(view->source->samples.type);
    const int64_t count = width * (int64_t)(sizeof(power_sums) / sizeof(double));
    const pd_schedule schedule = pd_pass_schedule(view, (double)width);
    PD_AUTO(pd_scope) scope = {0};
    double *totals = pd_scope_zeros(&scope, schedule.lanes * count, sizeof *totals);
    PD_TRY(scope.status);
    power_pass job = {.width = width, .is_complex = parts == 2, .sums = (power_sums *)totals};
    int64_t samples = 0;
    PD_TRY(pd_pass(view, schedule, add_block, &job, &samples));
    for (int64_t i = count; i < schedule.lanes * count; i++)
        totals[i % count] += totals[i];
    PD_TRY(pd_sum_across(view->source, totals, count));
    for (int64_t i = 0; i < count; i++)
        totals[i] /= (double)samples;
    for (int64_t c = 0; c < width; c += parts) {
        const power_sums re = job.sums[c];
        const power_sums im = job.is_complex ? job.sums[c + 1] : (power_sums){0};
        const double variance = re.second + im.second;
        kurtoses[c / parts] = re.fourth + 2 * re.squared_cross + im.fourth -
                              2 * variance * variance -
                              pd_squared_magnitude(pd_complex(re.second - im.second, 2 * re.cross));
    }
    return POLYAD_OK;
}
