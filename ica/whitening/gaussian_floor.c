// Mardia's (1970) kurtosis E |z|^4 of m white outputs z is m (m + 2) plus the sum of their sources'
// kurtoses, however they are mixed. For T Gaussian samples it has the mean m (m + 2) (T - 1) / (T +
// 1) and about the variance 8 m (m + 2) / T.
#include "ica/whitening/gaussian_floor.h"

#include "tensor/linalg/matrix.h"
#include "tensor/samples/workers.h"

#include <math.h>

static const double MOST_SCORE = 3.5; // standard deviations

typedef struct {
    int64_t outputs;
    double *sums; // for each lane
} fourth_powers;

static polyad_status add_block(void *context, const pd_block *block, int lane) {
    const fourth_powers *job = context;
    double sum = 0;
    for (int64_t t = 0; t < block->rows; t++) {
        const double *z = (const double *)block->data + t * block->stride;
        const double square = pd_real_dot(job->outputs, z, z);
        sum += square * square;
    }
    job->sums[lane] += sum;
    return POLYAD_OK;
}

polyad_status pd_is_gaussian_floor(const pd_sample_view *view, double independent,
                                   bool *is_gaussian) {
    const double m = (double)view->projection->extent[0];
    const pd_schedule schedule = pd_pass_schedule(view, m);
    PD_AUTO(pd_scope) scope = {0};
    fourth_powers job = {.outputs = view->projection->extent[0],
                         .sums = pd_scope_zeros(&scope, schedule.lanes, sizeof(double))};
    int64_t samples = 0;
    PD_TRY(scope.status);
    PD_TRY(pd_pass(view, schedule, add_block, &job, &samples));
    for (int lane = 1; lane < schedule.lanes; lane++)
        job.sums[0] += job.sums[lane];
    PD_TRY(pd_sum_across(view->source, job.sums, 1));
    const double expected = m * (m + 2) * (independent - 1) / (independent + 1);
    *is_gaussian = fabs(job.sums[0] / (double)samples - expected) <
                   MOST_SCORE * sqrt(8 * m * (m + 2) / independent);
    return POLYAD_OK;
}
