#include "tensor/samples/repeats.h"

#include "tensor/samples/found_spans.h"
#include "tensor/samples/pass.h"

#include <string.h>

// Of one worker's part. Workers exchange these as doubles.
typedef struct {
    double samples, repeats;
    double head, tail; // the lengths of the constant runs at the ends
    double ends[];     // the first sample, then the last
} record;

typedef struct {
    int64_t width, length;
    int64_t first; // this worker's
    record *own;
    pd_found_spans found;
} repeat_pass;

static bool are_equal(int64_t width, const double *a, const double *b) {
    for (int64_t c = 0; c < width; c++)
        if (a[c] != b[c])
            return false;
    return true;
}

// The run of `count` samples that ends before this worker's sample `end`.
static polyad_status offer_run(repeat_pass *job, double end, double count) {
    if (count < (double)job->length)
        return POLYAD_OK;
    return pd_found_spans_add(
        &job->found,
        (polyad_span){.first = job->first + (int64_t)(end - count), .count = (int64_t)count});
}

static polyad_status add_block(void *context, const pd_block *block, int lane) {
    (void)lane;
    repeat_pass *job = context;
    const size_t bytes = (size_t)job->width * sizeof(double);
    record *own = job->own;
    const double *previous = own->ends + job->width;
    if (own->samples == 0)
        memcpy(own->ends, block->data, bytes);
    for (int64_t t = 0; t < block->rows; t++) {
        const double *row = (const double *)block->data + t * block->stride;
        const bool repeats = own->samples > 0 && are_equal(job->width, previous, row);
        if (!repeats)
            PD_TRY(offer_run(job, own->samples, own->tail));
        own->tail = repeats ? own->tail + 1 : 1;
        own->repeats += repeats;
        own->samples++;
        own->head = own->tail == own->samples ? own->tail : own->head;
        previous = row;
    }
    memmove(own->ends + job->width, previous, bytes);
    return POLYAD_OK;
}

static bool repeats_at(const polyad_tensor *samples, int64_t t) {
    for (int64_t c = 0; c < samples->extent[1]; c++)
        if (pd_entry(samples, t, c) != pd_entry(samples, t - 1, c))
            return false;
    return true;
}

bool pd_may_hold_constant_run(const polyad_source *source, int64_t length) {
    bool may = source->read || source->workers.sum || pd_leaves_out(source);
    for (int64_t t = 1; !may && t < source->samples.extent[0]; t += length - 1)
        may = repeats_at(&source->samples, t);
    return may;
}

polyad_status pd_find_repeats(pd_scope *scope, const polyad_source *source, int64_t length,
                              pd_repeats *repeats) {
    const pd_sample_view view = {.source = source};
    const int64_t width = pd_real_channels(source);
    const size_t size = sizeof(record) + 2 * (size_t)width * sizeof(double);
    pd_schedule schedule = pd_pass_schedule(&view, 0);
    schedule.lanes = 1;
    polyad_span own_part;
    PD_TRY(pd_kept_part(source, &own_part));
    repeat_pass job = {.width = width,
                       .length = length,
                       .first = own_part.first,
                       .own = pd_scope_zeros(scope, 1, size),
                       .found = {.scope = scope}};
    PD_TRY(scope->status);
    PD_TRY(pd_pass(&view, schedule, add_block, &job, NULL));
    PD_TRY(offer_run(&job, job.own->samples, job.own->tail));
    void *records = job.own;
    if (source->workers.sum)
        PD_TRY(pd_gather_across(scope, source, job.own, size, &records));

    *repeats = (pd_repeats){0};
    const record *previous = NULL;
    double tail = 0; // of all the parts so far
    for (int rank = 0; rank < pd_max(source->workers.count, 1); rank++) {
        const record *part = (const record *)((char *)records + (size_t)rank * size);
        if (part->samples == 0)
            continue;
        const bool continues = previous && are_equal(width, previous->ends + width, part->ends);
        if (continues && rank == source->workers.rank)
            PD_TRY(offer_run(&job, part->head, tail + part->head));
        tail = continues && part->tail == part->samples ? tail + part->tail : part->tail;
        repeats->samples += (int64_t)part->samples;
        repeats->other_repeats += (int64_t)part->repeats + continues;
        previous = part;
    }
    PD_TRY(pd_found_spans_join(source, &job.found, &repeats->runs));
    for (int64_t i = 0; i < repeats->runs.count; i++)
        repeats->other_repeats -= repeats->runs.spans[i].count - 1;
    return POLYAD_OK;
}
