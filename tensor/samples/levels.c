#include "tensor/samples/levels.h"

#include "tensor/linalg/matrix.h"
#include "tensor/samples/kept.h"

#include <math.h>
#include <string.h>

enum {
    PROBES = 255
};

// Hoare's selection, which reorders the values.
static double median_of(double *values, int64_t count) {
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

typedef struct {
    int64_t width, first, count;
    double *values; // width x count
} probe_pass;

static polyad_status copy_probes(void *context, const pd_block *block, int lane) {
    (void)lane;
    const probe_pass *job = context;
    const int64_t first = job->first + block->first;
    for (int64_t t = 0; t < pd_min(block->rows, job->count - first); t++)
        for (int64_t c = 0; c < job->width; c++)
            job->values[c * job->count + first + t] =
                ((double *)block->data)[t * block->stride + c];
    return POLYAD_OK;
}

// One sample from each of `count` pieces, at the golden ratio's places, which no period follows.
static polyad_status choose_probes(pd_scope *scope, const pd_sample_view *view, int64_t count,
                                   polyad_source *probes) {
    const int64_t samples = view->expected_samples;
    polyad_span gaps[PROBES + 1];
    int64_t gap_count = 0;
    for (int64_t i = 0, next = 0; i <= count; i++) {
        int64_t probe = pd_piece_start(samples, count, i);
        if (i < count)
            probe += (int64_t)(fmod(0.6180339887 * (double)i, 1) *
                               (double)(pd_piece_start(samples, count, i + 1) - probe));
        if (probe > next)
            gaps[gap_count++] = (polyad_span){.first = next, .count = probe - next};
        next = probe + 1;
    }
    PD_TRY(pd_place_spans(view->source, gaps, gap_count));
    return pd_source_without(scope, view->source, (pd_span_list){.spans = gaps, .count = gap_count},
                             probes);
}

polyad_status pd_take_medians(const pd_sample_view *view, double *centres, double *distances) {
    const int64_t count =
        pd_min(pd_min(PROBES, 31 + view->expected_samples / 32), view->expected_samples);
    PD_AUTO(pd_scope) scope = {0};
    polyad_source probes;
    polyad_span part;
    PD_TRY(choose_probes(&scope, view, count, &probes));
    PD_TRY(pd_kept_part(&probes, &part));
    probe_pass job = {.width = pd_view_width(view), .first = part.first, .count = count};
    job.values = pd_scope_zeros(&scope, job.width * count, sizeof(double));
    PD_TRY(scope.status);
    pd_sample_view few = *view;
    few.source = &probes;
    few.expected_samples = count;
    PD_TRY(pd_pass(&few, (pd_schedule){.lanes = 1, .block_rows = 64}, copy_probes, &job, NULL));
    PD_TRY(pd_sum_across(&probes, job.values, job.width * count));
    for (int64_t c = 0; c < job.width; c++) {
        double *values = job.values + c * count;
        centres[c] = median_of(values, count);
        for (int64_t i = 0; i < count; i++)
            values[i] = fabs(values[i] - centres[c]);
        distances[c] = median_of(values, count);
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
