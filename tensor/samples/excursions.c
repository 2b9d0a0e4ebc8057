#include "tensor/samples/excursions.h"

#include <math.h>

enum {
    WINDOW = 17,
    MARGIN = 16
};

typedef struct {
    pd_scope *scope;
    int64_t width, samples, first; // `first` is this worker's
    const double *centres, *limits;
    uint32_t head, window; // the marks of its first samples and of its latest, a bit for each
    polyad_span *spans;
    int64_t count, room;
} excursion_pass;

static polyad_status add_mark(excursion_pass *job, int64_t sample, bool is_marked) {
    job->window = (job->window << 1 | is_marked) & ((1U << WINDOW) - 1);
    if (!job->window || __builtin_popcount(job->window) <= WINDOW / 2)
        return POLYAD_OK;
    if (job->count == job->room) {
        job->count = pd_merge_spans(job->spans, job->count);
        if (2 * job->count >= job->room) {
            job->room = 2 * job->room + 256;
            polyad_span *larger = pd_scope_array(job->scope, job->room, sizeof *larger);
            PD_TRY(job->scope->status);
            for (int64_t i = 0; i < job->count; i++)
                larger[i] = job->spans[i];
            job->spans = larger;
        }
    }
    const int64_t first = pd_max(sample + 1 - WINDOW - MARGIN, 0);
    job->spans[job->count++] =
        (polyad_span){.first = first, .count = pd_min(sample + 1 + MARGIN, job->samples) - first};
    return POLYAD_OK;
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

// Adds the windows that begin in the part before this one, and then all other workers' spans.
static polyad_status join_workers(const polyad_source *source, int64_t length,
                                  excursion_pass *job) {
    const int rank = source->workers.rank;
    void *records = NULL;
    PD_TRY(pd_gather_across(job->scope, source, &(double){job->window}, sizeof(double), &records));
    job->window = rank ? (uint32_t)((double *)records)[rank - 1] : 0;
    for (int64_t t = 0; t < pd_min(pd_min(WINDOW, length), job->samples - job->first); t++)
        PD_TRY(add_mark(job, job->first + t, job->head >> t & 1));
    job->count = pd_merge_spans(job->spans, job->count);
    PD_TRY(pd_gather_across(job->scope, source, &(double){(double)job->count}, sizeof(double),
                            &records));
    int64_t before = 0;
    int64_t total = 0;
    for (int other = 0; other < source->workers.count; other++) {
        before = other == rank ? total : before;
        total += (int64_t)((double *)records)[other];
    }
    double *numbers = pd_scope_zeros(job->scope, 2 * total + 1, sizeof *numbers);
    polyad_span *all = pd_scope_array(job->scope, total + 1, sizeof *all);
    PD_TRY(job->scope->status);
    for (int64_t i = 0; i < job->count; i++) {
        numbers[2 * (before + i)] = (double)job->spans[i].first;
        numbers[2 * (before + i) + 1] = (double)job->spans[i].count;
    }
    PD_TRY(pd_sum_across(source, numbers, 2 * total + 1));
    for (int64_t i = 0; i < total; i++)
        all[i] =
            (polyad_span){.first = (int64_t)numbers[2 * i], .count = (int64_t)numbers[2 * i + 1]};
    job->spans = all;
    job->count = total;
    return POLYAD_OK;
}

polyad_status pd_find_excursions(pd_scope *scope, const pd_sample_view *view, const double *centres,
                                 const double *limits, pd_span_list *found) {
    polyad_span part;
    PD_TRY(pd_kept_part(view->source, &part));
    excursion_pass job = {.scope = scope,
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
    *found = (pd_span_list){.spans = job.spans, .count = pd_merge_spans(job.spans, job.count)};
    return POLYAD_OK;
}
