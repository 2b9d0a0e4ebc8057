#include "tensor/samples/levels.h"

#include "tensor/linalg/matrix.h"
#include "tensor/samples/probes.h"

#include <math.h>
#include <string.h>

// Hoare's selection.
double pd_median(double *values, int64_t count) {
    const int64_t middle = count / 2;
    for (int64_t low = 0, high = count - 1; low < high;) {
        const double pivot = values[middle];
        int64_t i = low;
        int64_t j = high;
        while (i <= j) {
            while (values[i] < pivot)
                i++;
            while (values[j] > pivot)
                j--;
            if (i <= j) {
                const double swapped = values[i];
                values[i++] = values[j];
                values[j--] = swapped;
            }
        }
        low = j < middle ? i : low;
        high = i > middle ? j : high;
    }
    return values[middle];
}

polyad_status pd_take_medians(const pd_sample_view *view, double *centres, double *distances) {
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor probes;
    PD_TRY(pd_take_probes(
        &scope, view, pd_min(PD_MOST_PROBE_RUNS, 31 + view->expected_samples / 32), 1, &probes));
    const int64_t count = probes.extent[1];
    for (int64_t c = 0; c < probes.extent[0]; c++) {
        double *values = pd_at(&probes, c, 0);
        centres[c] = pd_median(values, count);
        for (int64_t i = 0; i < count; i++)
            values[i] = fabs(values[i] - centres[c]);
        distances[c] = pd_median(values, count);
    }
    return POLYAD_OK;
}

typedef struct {
    int64_t width;
    const double *centres;
    double *sums; // for each lane
} power_pass;

static polyad_status add_powers(void *context, const pd_block *block, int lane) {
    const power_pass *job = context;
    double *sums = job->sums + 2 * job->width * lane;
    for (int64_t t = 0; t < block->rows; t++) {
        for (int64_t c = 0; c < job->width; c++) {
            const double y = ((const double *)block->data)[t * block->stride + c] - job->centres[c];
            sums[c] += y * y;
            sums[job->width + c] += y * y * y * y;
        }
    }
    return POLYAD_OK;
}

polyad_status pd_sum_even_powers(const pd_sample_view *view, const double *centres, double *sums) {
    const int64_t size = 2 * pd_view_width(view);
    const pd_schedule schedule = pd_pass_schedule(view, (double)size);
    PD_AUTO(pd_scope) scope = {0};
    power_pass job = {.width = size / 2,
                      .centres = centres,
                      .sums = pd_scope_zeros(&scope, schedule.lanes * size, sizeof(double))};
    PD_TRY(scope.status);
    PD_TRY(pd_pass(view, schedule, add_powers, &job, NULL));
    memset(sums, 0, (size_t)size * sizeof *sums);
    for (int lane = 0; lane < schedule.lanes; lane++)
        pd_real_combine(size, 1, sums, 1, job.sums + lane * size, sums);
    return pd_sum_across(view->source, sums, size);
}
