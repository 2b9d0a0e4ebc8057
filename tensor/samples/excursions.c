#include "tensor/samples/excursions.h"

#include "tensor/samples/found_spans.h"

#include <math.h>

enum {
    WINDOW = 17,
    MARGIN = 16
};

typedef struct {
    int64_t width, samples, first; // `first` is this worker's
    const double *centres, *limits;
    uint32_t head, window; // the marks of its first samples and of its latest, a bit for each
    pd_found_spans found;
} excursion_pass;

static polyad_status add_mark(excursion_pass *job, int64_t sample, bool is_marked) {
    job->window = (job->window << 1 | is_marked) & ((1U << WINDOW) - 1);
    if (!job->window || __builtin_popcount(job->window) <= WINDOW / 2)
        return POLYAD_OK;
    const int64_t first = pd_max(sample + 1 - WINDOW - MARGIN, 0);
    return pd_found_spans_add(
        &job->found,
        (polyad_span){.first = first, .count = pd_min(sample + 1 + MARGIN, job->samples) - first});
}

static polyad_status mark_block(void *context, const pd_block *block, int lane) {
    (void)lane;
    excursion_pass *job = context;
    for (int64_t t = 0; t < block->rows; t++) {
        const double *y = (const double *)block->data + t * block->stride;
        int64_t near = 0;
        for (int64_t c = 0; c < job->width && 2 * near < job->width; c++)
            near += fabs(y[c] - job->centres[c]) <= job->limits[c];
        const bool is_marked = 2 * near < job->width;
        const uint64_t index = (uint64_t)(block->first + t);
        if (index < WINDOW)
            job->head |= (uint32_t)is_marked << index;
        PD_TRY(add_mark(job, job->first + block->first + t, is_marked));
    }
    return POLYAD_OK;
}

// Adds the windows that begin in the part before this one.
static polyad_status join_workers(const polyad_source *source, int64_t length,
                                  excursion_pass *job) {
    const int rank = source->workers.rank;
    void *records = NULL;
    PD_TRY(pd_gather_across(job->found.scope, source, &(double){job->window}, sizeof(double),
                            &records));
    job->window = rank ? (uint32_t)((double *)records)[rank - 1] : 0;
    for (int64_t t = 0; t < pd_min(pd_min(WINDOW, length), job->samples - job->first); t++)
        PD_TRY(add_mark(job, job->first + t, job->head >> t & 1));
    return POLYAD_OK;
}

polyad_status pd_find_excursions(pd_scope *scope, const pd_sample_view *view, const double *centres,
                                 const double *limits, pd_span_list *found) {
    polyad_span part;
    PD_TRY(pd_kept_part(view->source, &part));
    excursion_pass job = {.found = {.scope = scope},
                          .width = pd_view_width(view),
                          .samples = view->expected_samples,
                          .first = part.first,
                          .centres = centres,
                          .limits = limits};
    pd_schedule schedule = pd_pass_schedule(view, 0);
    schedule.lanes = 1; // the window slides over the samples in order
    PD_TRY(pd_pass(view, schedule, mark_block, &job, NULL));
    if (view->source->workers.sum)
        PD_TRY(join_workers(view->source, part.count, &job));
    return pd_found_spans_join(view->source, &job.found, found);
}
