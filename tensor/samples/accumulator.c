// Summaries of blocks, merged as they arrive.
#include "tensor/samples/summary.h"

#include <math.h>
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

// A state is these numbers, then the summary's mean, peaks and scaled moments from order 2 up.
enum {
    STATE_VERSION,
    STATE_TYPE,
    STATE_CHANNELS,
    STATE_ORDER,
    STATE_SAMPLES,
    STATE_HEADER
};

static double state_size(int64_t real_channels, int order) {
    double size = STATE_HEADER + 2 * (double)real_channels;
    for (int n = 2; n <= order; n++)
        size += (double)polyad_symmetric_size(n, real_channels);
    return size;
}

static void move_state(const pd_summary *summary, const polyad_tensor *state, bool exports) {
    for (int64_t n = 0, first = STATE_HEADER; n <= summary->order; n++) {
        double *part = n == 0   ? summary->mean
                       : n == 1 ? summary->peak
                                : summary->central.of_order[n];
        const int64_t size = polyad_symmetric_size((int)pd_max(n, 1), summary->channels);
        const polyad_tensor held = pd_vector_view(POLYAD_F64, part, size);
        const polyad_tensor stored = pd_range(state, 0, first, size);
        pd_copy(exports ? &held : &stored, exports ? &stored : &held);
        first += size;
    }
}

polyad_status polyad_accumulator_export(polyad_accumulator *accumulator, polyad_tensor *state) {
    PD_REQUIRE_POINTER(accumulator);
    const pd_summary *summary = &accumulator->summary;
    const int64_t size = (int64_t)state_size(summary->channels, summary->order);
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(state, POLYAD_F64, 1, &size, &result));
    PD_TRY(settle(accumulator));
    const double header[STATE_HEADER] = {1, summary->type, (double)accumulator->waiting.extent[1],
                                         summary->order, (double)summary->samples};
    for (int i = 0; i < STATE_HEADER; i++)
        pd_set(POLYAD_F64, result.data, i * result.stride[0], header[i]);
    move_state(summary, &result, true);
    return pd_output_close(&result, state);
}

polyad_status polyad_accumulator_import(const polyad_tensor *state, polyad_accumulator **out) {
    static const double HIGHEST[STATE_HEADER] = {0x1p53, POLYAD_C128, 0x1p30, POLYAD_MAX_ORDER,
                                                 0x1p53};
    PD_REQUIRE_POINTER(out);
    PD_TRY(pd_check_type("state", state, POLYAD_F64));
    PD_TRY(pd_check_order("state", state, 1));
    PD_TRY(pd_check_finite("state", state));
    int64_t header[STATE_HEADER] = {0};
    for (int i = 0; i < STATE_HEADER; i++) {
        const double value = i < state->extent[0]
                                 ? creal(pd_get(POLYAD_F64, state->data, i * state->stride[0]))
                                 : -1;
        if (value < (i != STATE_SAMPLES) || value > HIGHEST[i] || value != floor(value))
            return PD_FAIL(POLYAD_ERROR_DATA, "this is not the state of an accumulator");
        header[i] = (int64_t)value;
        if (header[STATE_VERSION] != 1)
            return PD_FAIL(POLYAD_ERROR_DATA,
                           "the state has version %" PRId64 ", but this release reads only 1",
                           header[STATE_VERSION]);
    }
    const polyad_type type = (polyad_type)header[STATE_TYPE];
    const int order = (int)header[STATE_ORDER];
    if (state_size(header[STATE_CHANNELS] * pd_parts(type), order) != (double)state->extent[0])
        return PD_FAIL(POLYAD_ERROR_DATA,
                       "the state's length does not fit its %" PRId64 " channels and order %d",
                       header[STATE_CHANNELS], order);
    PD_TRY(polyad_accumulator_new(type, header[STATE_CHANNELS], order, out));
    (*out)->summary.samples = header[STATE_SAMPLES];
    move_state(&(*out)->summary, state, false);
    return POLYAD_OK;
}
