#include "tensor/samples/probes.h"

#include <math.h>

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

// One run from each of so many pieces, at the golden ratio's places, which no period follows.
static polyad_status choose_probes(pd_scope *scope, const pd_sample_view *view, int64_t runs,
                                   int64_t length, polyad_source *probes) {
    const int64_t samples = view->expected_samples;
    polyad_span gaps[PD_MOST_PROBE_RUNS + 1];
    pd_span_list list = {.spans = gaps};
    for (int64_t i = 0, next = 0; i <= runs; i++) {
        int64_t first = pd_piece_start(samples, runs, i);
        if (i < runs)
            first += (int64_t)(fmod(0.6180339887 * (double)i, 1) *
                               (double)(pd_piece_start(samples, runs, i + 1) - length + 1 - first));
        if (first > next)
            gaps[list.count++] = (polyad_span){.first = next, .count = first - next};
        next = first + length;
    }
    PD_TRY(pd_place_spans(view->source, gaps, list.count));
    return pd_source_without(scope, view->source, list, probes);
}

polyad_status pd_take_probes(pd_scope *scope, const pd_sample_view *view, int64_t runs,
                             int64_t length, polyad_tensor *probes) {
    const int64_t count = pd_min(runs * length, view->expected_samples);
    polyad_source few = *view->source;
    polyad_span part;
    if (count < view->expected_samples)
        PD_TRY(choose_probes(scope, view, runs, length, &few));
    PD_TRY(pd_kept_part(&few, &part));
    probe_pass job = {.width = pd_view_width(view), .first = part.first, .count = count};
    job.values = pd_scope_zeros(scope, job.width * count, sizeof(double));
    PD_TRY(scope->status);
    pd_sample_view seen = *view;
    seen.source = &few;
    seen.expected_samples = count;
    PD_TRY(pd_pass(&seen, (pd_schedule){.lanes = 1, .block_rows = 64}, copy_probes, &job, NULL));
    *probes = polyad_matrix_view(POLYAD_F64, job.values, job.width, count);
    return pd_sum_across(&few, job.values, job.width * count);
}
