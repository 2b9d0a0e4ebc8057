#include "tensor/samples/source.h"

#include "tensor/base/threads.h"

// A reader's samples are collected into chunks long enough to share among threads.
enum {
    CHUNK_BYTES = 4 << 20,
    ROWS_PER_THREAD = 1024
};

polyad_source polyad_source_of(const polyad_tensor *samples) {
    return (polyad_source){.samples = samples ? pd_view(samples) : (polyad_tensor){0}};
}

polyad_source polyad_source_of_reader(polyad_type type, int64_t channels, polyad_reader *read,
                                      void *context) {
    return (polyad_source){.samples = polyad_matrix_view(type, NULL, 0, channels),
                           .epoch_length = 0,
                           .read = read,
                           .context = context};
}

polyad_status pd_check_source(const polyad_source *source) {
    PD_REQUIRE_POINTER(source);
    PD_TRY(pd_check_order("samples", &source->samples, 2));
    PD_REQUIRE(pd_channels(source) > 0, "the samples have no channels");
    PD_REQUIRE(source->epoch_length >= 0, "the epoch length %" PRId64 " is negative",
               source->epoch_length);
    const polyad_workers *workers = &source->workers;
    PD_REQUIRE(!workers->sum || (workers->rank >= 0 && workers->rank < workers->count),
               "there is no rank %d among %d workers", workers->rank, workers->count);
    PD_REQUIRE(workers->sum ? workers->first >= 0 : workers->first == 0 && workers->count <= 1,
               "workers need a sum function, and a first sample from 0");
    return POLYAD_OK;
}

polyad_status pd_check_sample_kind(polyad_type type, bool needs_complex) {
    PD_REQUIRE(pd_is_complex(type) == needs_complex, "this statistic takes %s samples, not %s",
               needs_complex ? "complex" : "real", polyad_type_name(type));
    return POLYAD_OK;
}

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
        reading->ends_epoch = false;
        PD_TRY(source->read(source->context, reading->first + filled, &room, &count,
                            &reading->ends_epoch));
        PD_REQUIRE(count >= 0 && count <= room.extent[0],
                   "the reader reported %" PRId64 " samples for a block of %" PRId64, count,
                   room.extent[0]);
        filled += count;
    } while (count > 0 && filled < capacity && !(reading->ends_epoch && reading->stops_at_breaks));
    reading->chunk = pd_range(&reading->buffer, 0, 0, filled);
    return POLYAD_OK;
}

polyad_status pd_reading_next(pd_reading *reading) {
    const polyad_source *source = reading->source;
    reading->first += reading->chunk.extent[0];
    if (source->read)
        return fill_buffer(reading);
    int64_t count = source->samples.extent[0] - reading->first;
    if (reading->stops_at_breaks && source->epoch_length > 0)
        count = pd_min(count, source->epoch_length);
    reading->chunk = pd_range(&source->samples, 0, reading->first, count);
    reading->ends_epoch = source->epoch_length > 0;
    return POLYAD_OK;
}
