#include "tensor/samples/repeats.h"

#include "tensor/samples/pass.h"

#include <string.h>

// Of consecutive samples.
typedef struct {
    pd_repeats counts;
    double ends[]; // the first sample, then the last
} record;

typedef struct {
    int64_t width;
    record *own;
} repeat_pass;

static bool are_equal(int64_t width, const double *a, const double *b) {
    for (int64_t c = 0; c < width; c++)
        if (a[c] != b[c])
            return false;
    return true;
}

static void append(pd_repeats *all, pd_repeats more, bool continues) {
    if (all->samples == 0 || (continues && all->head == all->samples))
        all->head += more.head;
    all->tail = continues && more.tail == more.samples ? all->tail + more.tail : more.tail;
    all->repeats += more.repeats + continues;
    all->samples += more.samples;
}

static polyad_status add_block(void *context, const pd_block *block, int lane) {
    (void)lane;
    const repeat_pass *job = context;
    const size_t bytes = (size_t)job->width * sizeof(double);
    pd_repeats *counts = &job->own->counts;
    const double *previous = job->own->ends + job->width;
    if (counts->samples == 0)
        memcpy(job->own->ends, block->data, bytes);
    for (int64_t t = 0; t < block->rows; t++) {
        const double *row = (const double *)block->data + t * block->stride;
        append(counts, (pd_repeats){.samples = 1, .head = 1, .tail = 1},
               counts->samples > 0 && are_equal(job->width, previous, row));
        previous = row;
    }
    memmove(job->own->ends + job->width, previous, bytes);
    return POLYAD_OK;
}

static bool repeats_at(const polyad_tensor *samples, int64_t t) {
    for (int64_t c = 0; c < samples->extent[1]; c++)
        if (pd_entry(samples, t, c) != pd_entry(samples, t - 1, c))
            return false;
    return true;
}

bool pd_may_end_constant(const polyad_source *source) {
    const int64_t length = source->samples.extent[0];
    return source->read || source->workers.sum || pd_leaves_out(source) ||
           (length > 1 &&
            (repeats_at(&source->samples, 1) || repeats_at(&source->samples, length - 1)));
}

polyad_status pd_count_repeats(const polyad_source *source, pd_repeats *repeats) {
    const pd_sample_view view = {.source = source};
    const int64_t width = pd_real_channels(source);
    const size_t size = sizeof(record) + 2 * (size_t)width * sizeof(double);
    pd_schedule schedule = pd_pass_schedule(&view, 0);
    schedule.lanes = 1;
    PD_AUTO(pd_scope) scope = {0};
    repeat_pass job = {.width = width, .own = pd_scope_zeros(&scope, 1, size)};
    PD_TRY(scope.status);
    PD_TRY(pd_pass(&view, schedule, add_block, &job, NULL));
    void *records = job.own;
    if (source->workers.sum)
        PD_TRY(pd_gather_across(&scope, source, job.own, size, &records));
    *repeats = (pd_repeats){0};
    const record *previous = NULL;
    for (int rank = 0; rank < pd_max(source->workers.count, 1); rank++) {
        const record *part = (const record *)((char *)records + (size_t)rank * size);
        if (part->counts.samples == 0)
            continue;
        append(repeats, part->counts,
               previous && are_equal(width, previous->ends + width, part->ends));
        previous = part;
    }
    return POLYAD_OK;
}
