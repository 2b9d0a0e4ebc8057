// Each chunk is summed where it lies, and the means of chunks and of workers are joined by
//     mean <- (1 - w) mean + w other,  with w the other's share of the samples.
#include "tensor/samples/mean.h"

#include "tensor/base/threads.h"
#include "tensor/engine/product.h"
#include "tensor/samples/channel_stats.h"

#include <math.h>
#include <string.h>

enum {
    PROBES = 64,
    LONGEST_SUM = 1 << 25 // entries that are added up before an interruption is looked for
};

// A record is a count of samples, then the mean of each real channel.
static void join(int64_t channels, const double *other, double *record) {
    if (other[0] == 0)
        return;
    record[0] += other[0];
    const double w = other[0] / record[0];
    for (int64_t c = 1; c <= channels; c++)
        record[c] = record[c] == other[c] ? record[c] : (1 - w) * record[c] + w * other[c];
}

static polyad_status sum_rows(const polyad_tensor *chunk, void *sums) {
    pd_scalar one;
    pd_set(chunk->type, &one, 0, 1);
    pd_product product;
    pd_product_start(&product, chunk->type, chunk->data, &one, sums);
    pd_product_add(&product, (pd_loop){.extent = chunk->extent[0], .stride = {chunk->stride[0]}},
                   true);
    pd_product_add(
        &product, (pd_loop){.extent = chunk->extent[1], .stride = {chunk->stride[1], 0, 1}}, false);
    return pd_product_run(&product);
}

static bool looks_constant(const polyad_tensor *chunk, int64_t c) {
    const int64_t step = pd_divide_up(chunk->extent[0], PROBES);
    for (int64_t t = chunk->extent[0] - 1; t > 0; t -= step)
        if (pd_entry(chunk, t, c) != pd_entry(chunk, 0, c))
            return false;
    return true;
}

// A sum of T equal values may be off by T roundings. A mean within that bound of the first sample,
// in a channel that is constant where probed, becomes that sample: exact for a constant, and
// otherwise within the sum's own error bound. Making sure would take a second pass.
static void restore_constants(const polyad_tensor *chunk, const double *first, double *mean) {
    const int64_t parts = pd_parts(chunk->type);
    // In float32 each thread's sum is rounded, and so is their total.
    const int threads = pd_workers((double)(chunk->extent[0] * chunk->extent[1] * parts));
    const double bound = (double)chunk->extent[0] * DBL_EPSILON +
                         (pd_is_single(chunk->type) ? (double)threads * FLT_EPSILON : 0);
    for (int64_t c = 0; c < chunk->extent[1] * parts; c++)
        if (fabs(mean[c] - first[c]) <= bound * fabs(first[c]) && looks_constant(chunk, c / parts))
            mean[c] = first[c];
}

// The slower pass names a sample that is not finite, and has room for sums that overflow float32.
static polyad_status mean_by_channel_stats(const pd_reading *reading, double *mean) {
    polyad_source piece = polyad_source_of(&reading->chunk);
    piece.workers.first = reading->source->workers.first + reading->first;
    PD_AUTO(pd_scope) scope = {0};
    pd_channel_stats stats;
    PD_TRY(pd_channel_stats_take(&scope, &piece, &stats));
    memcpy(mean, stats.mean, (size_t)pd_real_channels(&piece) * sizeof *mean);
    return POLYAD_OK;
}

static void widen(const polyad_tensor *chunk, const void *row, int64_t step, double *out) {
    pd_kernels_for(pd_double_type(chunk->type))
        ->elementwise[pd_conversion_from(chunk->type)](&(pd_strip){
            .rows = 1, .count = chunk->extent[1], .a = row, .c = out, .step = {step, 0, 1}});
}

// `room` holds a row in double precision.
static polyad_status record_chunk(const pd_reading *reading, double *room, double *record) {
    const polyad_tensor *chunk = &reading->chunk;
    const int64_t channels = pd_real_channels(reading->source);
    const double samples = record[0] = (double)chunk->extent[0];
    double *mean = record + 1;
    PD_TRY(sum_rows(chunk, pd_is_single(chunk->type) ? room : mean));
    if (pd_is_single(chunk->type))
        widen(chunk, room, 1, mean);
    for (int64_t c = 0; c < channels; c++)
        mean[c] /= samples;
    double total = 0;
    pd_kernels_for(POLYAD_F64)
        ->sum_along_rows(&(pd_strip){
            .rows = 1, .count = channels, .a = mean, .b = &(double){0}, .c = &total, .step = {1}});
    if (total != 0) // 0 times a sum that is not finite
        return mean_by_channel_stats(reading, mean);
    widen(chunk, chunk->data, chunk->stride[1], room);
    restore_constants(chunk, room, mean);
    return POLYAD_OK;
}

// A matrix in memory would be one chunk, however long.
static polyad_status next_chunk(pd_reading *reading) {
    PD_TRY(pd_reading_next(reading));
    const int64_t most = pd_divide_up(LONGEST_SUM, pd_channels(reading->source));
    reading->chunk.extent[0] = pd_min(reading->chunk.extent[0], most);
    return POLYAD_OK;
}

polyad_status pd_mean(const polyad_source *source, const polyad_tensor *out) {
    const int64_t channels = pd_real_channels(source);
    const size_t record_size = (size_t)(1 + channels) * sizeof(double);
    PD_AUTO(pd_scope) scope = {0};
    double *all = pd_scope_array(&scope, 3, record_size);
    pd_reading reading = pd_reading_start(&scope, source, false);
    PD_TRY(scope.status);
    double *room = all + 1 + channels;
    double *later = room + 1 + channels;
    PD_TRY(next_chunk(&reading));
    if (reading.chunk.extent[0] == 0)
        memset(all, 0, record_size);
    for (bool is_first = true; reading.chunk.extent[0] > 0; is_first = false) {
        PD_TRY(record_chunk(&reading, room, is_first ? all : later));
        if (!is_first) {
            join(channels, later, all);
            PD_TRY(pd_check_interruption());
        }
        PD_TRY(next_chunk(&reading));
    }
    if (source->workers.sum) {
        void *records = NULL;
        PD_TRY(pd_gather_across(&scope, source, all, record_size, &records));
        all = records;
        for (int rank = 1; rank < source->workers.count; rank++)
            join(channels, all + rank * (1 + channels), all);
    }
    if (all[0] == 0)
        return PD_FAIL(POLYAD_ERROR_DATA, "there are no samples%s",
                       pd_leaves_out(source) ? " but those left out" : "");
    const polyad_tensor mean = pd_vector_view(pd_double_type(out->type), all + 1, out->extent[0]);
    pd_copy(&mean, out);
    return POLYAD_OK;
}
