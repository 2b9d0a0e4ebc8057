#include "tensor/samples/reading.h"

#include "tensor/base/threads.h"
#include "tensor/samples/kept.h"

// A reader's samples are collected into chunks long enough to share among threads.
enum {
    CHUNK_BYTES = 4 << 20,
    ROWS_PER_THREAD = 1024
};

pd_reading pd_reading_start(pd_scope *scope, const polyad_source *source, bool stops_at_breaks) {
    pd_reading reading = {.source = source, .stops_at_breaks = stops_at_breaks};
    if (source->read) {
        const polyad_type type = source->samples.type;
        const int64_t rows = pd_max(CHUNK_BYTES / pd_bytes(type) / pd_channels(source),
                                    (int64_t)ROWS_PER_THREAD * polyad_threads());
        reading.buffer = pd_scope_matrix(scope, type, rows, pd_channels(source));
    }
    return reading;
}

static polyad_status fill_buffer(pd_reading *reading) {
    const polyad_source *source = reading->source;
    const int64_t capacity = reading->buffer.extent[0];
    int64_t filled = 0;
    int64_t count = 0;
    do {
        const polyad_tensor room = pd_range(&reading->buffer, 0, filled, capacity - filled);
        count = 0;
        reading->batch_ends_epoch = false;
        PD_TRY(source->read(source->context, reading->batch_first + filled, &room, &count,
                            &reading->batch_ends_epoch));
        PD_REQUIRE(count >= 0 && count <= room.extent[0],
                   "the reader reported %" PRId64 " samples for a block of %" PRId64, count,
                   room.extent[0]);
        filled += count;
    } while (count > 0 && filled < capacity &&
             !(reading->batch_ends_epoch && reading->stops_at_breaks));
    reading->batch = pd_range(&reading->buffer, 0, 0, filled);
    const int64_t read = reading->batch_first + filled;
    PD_REQUIRE(!source->sample_mask ||
                   (filled ? read <= source->mask_length : read == source->mask_length),
               "the sample mask has %" PRId64 " entries for %s%" PRId64 " samples",
               source->mask_length, filled ? "at least " : "", read);
    return POLYAD_OK;
}

polyad_status pd_reading_next_batch(pd_reading *reading) {
    const polyad_source *source = reading->source;
    reading->batch_first += reading->batch.extent[0];
    if (source->read)
        return fill_buffer(reading);
    int64_t count = source->samples.extent[0] - reading->batch_first;
    if (reading->stops_at_breaks && source->epoch_length > 0)
        count = pd_min(count, source->epoch_length);
    reading->batch = pd_range(&source->samples, 0, reading->batch_first, count);
    reading->batch_ends_epoch = source->epoch_length > 0;
    return POLYAD_OK;
}

polyad_status pd_reading_next(pd_reading *reading) {
    const int64_t next = reading->first + reading->chunk.extent[0];
    int64_t end = reading->batch_first + reading->batch.extent[0];
    polyad_span run = pd_kept_run(reading->source, next, end);
    while (run.count == 0) {
        PD_TRY(pd_reading_next_batch(reading));
        end = reading->batch_first + reading->batch.extent[0];
        run = pd_kept_run(reading->source, reading->batch_first, end);
        if (reading->batch.extent[0] == 0)
            break;
    }
    reading->chunk = pd_range(&reading->batch, 0, run.first - reading->batch_first, run.count);
    reading->first = run.first;
    reading->follows_gap = run.first > next;
    reading->ends_epoch = reading->batch_ends_epoch && run.first + run.count == end;
    return POLYAD_OK;
}
