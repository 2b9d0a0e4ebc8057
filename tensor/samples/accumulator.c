// Summaries of blocks, merged as they arrive.
#include "tensor/samples/summary.h"

#include <stdlib.h>

// A merge costs as much as hundreds of samples, so short blocks wait until there are this many.
enum {
    WAITING_ROWS = 2048
};

struct polyad_accumulator {
    pd_scope memory;
    pd_summary summary;
    polyad_tensor waiting; // its first extent counts the rows in use
};

polyad_status polyad_accumulator_new(polyad_type type, int64_t channels, int order,
                                     polyad_accumulator **out) {
    PD_REQUIRE_POINTER(out);
    const polyad_source shape = polyad_source_of_reader(type, channels, NULL, NULL);
    PD_TRY(pd_check_source(&shape));
    PD_AUTO(pd_scope) scope = {0};
    pd_summary summary;
    PD_TRY(pd_summary_new(&scope, type, pd_real_channels(&shape), order, false, &summary));
    const polyad_tensor room = pd_scope_matrix(&scope, type, WAITING_ROWS, channels);
    polyad_accumulator *accumulator = pd_scope_array(&scope, 1, sizeof *accumulator);
    PD_TRY(scope.status);
    *accumulator = (polyad_accumulator){.summary = summary, .waiting = pd_range(&room, 0, 0, 0)};
    PD_HAND_OVER(scope, &accumulator->memory);
    *out = accumulator;
    return POLYAD_OK;
}

void polyad_accumulator_free(polyad_accumulator *accumulator) {
    pd_scope memory =
        accumulator ? accumulator->memory : (pd_scope){0}; // it owns the accumulator too
    pd_scope_free(&memory);
}

int64_t polyad_accumulator_samples(const polyad_accumulator *accumulator) {
    return accumulator ? accumulator->summary.samples + accumulator->waiting.extent[0] : 0;
}

// Merges the samples, and `also` unless it is NULL, or changes nothing.
static polyad_status merge_samples(pd_summary *summary, const polyad_tensor *samples,
                                   const pd_summary *also) {
    if (samples->extent[0] == 0)
        return also ? pd_summary_merge(summary, also) : POLYAD_OK;
    const polyad_source source = polyad_source_of(samples);
    PD_AUTO(pd_scope) scope = {0};
    pd_summary block;
    PD_TRY(pd_summary_new(&scope, summary->type, summary->channels, summary->order, false, &block));
    PD_TRY(pd_summary_take(&source, true, &block));
    if (also)
        PD_TRY(pd_summary_merge(&block, also));
    return pd_summary_merge(summary, &block);
}

static polyad_status settle(polyad_accumulator *accumulator) {
    PD_TRY(merge_samples(&accumulator->summary, &accumulator->waiting, NULL));
    accumulator->waiting.extent[0] = 0;
    return POLYAD_OK;
}

polyad_status polyad_accumulator_add(polyad_accumulator *accumulator,
                                     const polyad_tensor *samples) {
    PD_REQUIRE_POINTER(accumulator);
    polyad_tensor *waiting = &accumulator->waiting;
    PD_TRY(pd_check_order("samples", samples, 2));
    const int64_t rows = samples->extent[0];
    PD_TRY(
        pd_check_like("samples", samples, waiting->type, 2, (int64_t[]){rows, waiting->extent[1]}));
    if (rows > WAITING_ROWS / 2)
        return merge_samples(&accumulator->summary, samples, NULL);
    PD_TRY(pd_check_finite("samples", samples));
    if (waiting->extent[0] + rows > WAITING_ROWS)
        PD_TRY(settle(accumulator));
    const polyad_tensor room = pd_range(waiting, 0, waiting->extent[0], rows);
    pd_copy(samples, &room);
    waiting->extent[0] += rows;
    return POLYAD_OK;
}

polyad_status polyad_accumulator_merge(polyad_accumulator *accumulator,
                                       const polyad_accumulator *other) {
    PD_REQUIRE_POINTER(accumulator);
    PD_REQUIRE_POINTER(other);
    PD_REQUIRE(other->waiting.type == accumulator->waiting.type &&
                   other->summary.channels == accumulator->summary.channels &&
                   other->summary.order == accumulator->summary.order,
               "accumulators merge only if their types, channels and orders are equal");
    return merge_samples(&accumulator->summary, &other->waiting, &other->summary);
}

static polyad_status prepare(polyad_accumulator *accumulator, int order, bool is_complex) {
    PD_REQUIRE_POINTER(accumulator);
    PD_REQUIRE(order >= 1 && order <= accumulator->summary.order,
               "the accumulator keeps orders 1 to %d, not %d", accumulator->summary.order, order);
    PD_TRY(pd_check_sample_kind(accumulator->waiting.type, is_complex));
    if (polyad_accumulator_samples(accumulator) == 0)
        return PD_FAIL(POLYAD_ERROR_DATA, "there are no samples");
    return settle(accumulator);
}

static polyad_status read_packed(polyad_accumulator *accumulator, int order,
                                 polyad_status (*read)(const pd_summary *,
                                                       const polyad_symmetric *),
                                 polyad_symmetric *out) {
    PD_TRY(prepare(accumulator, order, false));
    PD_AUTO(polyad_symmetric) result = {0};
    PD_TRY(pd_symmetric_open(out, accumulator->waiting.type, PD_NOT_A_STACK, order,
                             accumulator->summary.channels, &result));
    PD_TRY(read(&accumulator->summary, &result));
    return pd_symmetric_close(&result, out);
}

polyad_status polyad_accumulator_moment(polyad_accumulator *accumulator, int order,
                                        polyad_symmetric *out) {
    return read_packed(accumulator, order, pd_summary_moment, out);
}

polyad_status polyad_accumulator_cumulant(polyad_accumulator *accumulator, int order,
                                          polyad_symmetric *out) {
    return read_packed(accumulator, order, pd_summary_cumulant, out);
}

polyad_status polyad_accumulator_complex_cumulant(polyad_accumulator *accumulator,
                                                  polyad_tensor *out) {
    PD_TRY(prepare(accumulator, 4, true));
    const int64_t pairs = polyad_symmetric_size(2, accumulator->waiting.extent[1]);
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, accumulator->waiting.type, 2, (int64_t[]){pairs, pairs}, &result));
    PD_TRY(pd_summary_complex_cumulant(&accumulator->summary, &result));
    return pd_output_close(&result, out);
}
