// A caller's function over all entries.
#include "tensor/dense/check.h"

#include <polyad/tensor/arithmetic.h>

enum {
    BUFFERED_ENTRIES = 512,
    CYCLES_PER_ENTRY = 4 // a guess, since the function is unknown
};

typedef struct {
    pd_map operands;
    polyad_block_function *function;
    void *context;
} application;

// Rows that are strided or short go through contiguous buffers, several at a time.
static polyad_status apply_buffered(const application *job, const pd_strip *strip) {
    const polyad_type type = job->operands.type;
    void (*copy)(const pd_strip *) = pd_kernels_for(type)->elementwise[pd_conversion_from(type)];
    _Alignas(64) pd_scalar given[BUFFERED_ENTRIES];
    _Alignas(64) pd_scalar results[BUFFERED_ENTRIES];
    const int64_t together = pd_max(BUFFERED_ENTRIES / strip->count, 1);
    for (int64_t i = 0; i < strip->rows; i += together) {
        for (int64_t j = 0; j < strip->count; j += BUFFERED_ENTRIES) {
            pd_strip in = *strip;
            in.rows = pd_min(together, strip->rows - i);
            in.count = pd_min(BUFFERED_ENTRIES, strip->count - j);
            in.a = pd_advance(type, in.a, i * in.row[PD_A] + j * in.step[PD_A]);
            in.c = pd_advance(type, in.c, i * in.row[PD_C] + j * in.step[PD_C]);
            pd_strip out = in;
            in.c = given;
            out.a = results;
            in.row[PD_C] = out.row[PD_A] = in.count;
            in.step[PD_C] = out.step[PD_A] = 1;
            copy(&in);
            PD_TRY(job->function(job->context, in.rows * in.count, given, results));
            copy(&out);
        }
    }
    return POLYAD_OK;
}

static polyad_status apply_strip(void *context, pd_loop inner, pd_loop second,
                                 const int64_t *offset) {
    const application *job = context;
    const polyad_type type = job->operands.type;
    const pd_strip strip = pd_map_strip(&job->operands, inner, second, offset);
    if (strip.step[PD_A] != 1 || strip.step[PD_C] != 1 || strip.count < PD_MAX_LANES)
        return apply_buffered(job, &strip);
    for (int64_t i = 0; i < strip.rows; i++)
        PD_TRY(job->function(job->context, strip.count,
                             pd_advance(type, strip.a, i * strip.row[PD_A]),
                             pd_advance(type, strip.c, i * strip.row[PD_C])));
    return POLYAD_OK;
}

polyad_status polyad_apply_blocks(polyad_block_function *function, void *context,
                                  const polyad_tensor *x, polyad_tensor *out) {
    PD_REQUIRE_POINTER(function);
    PD_TRY(pd_check_tensor("x", x));
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, x->type, x->order, x->extent, &result));
    PD_TRY(pd_check_in_place(&result, "x", x));
    application job = {
        .operands = {.a_type = x->type, .type = x->type, .a = x->data, .c = result.data},
        .function = function,
        .context = context};
    pd_nest nest;
    pd_nest_of(x, NULL, &result, &nest);
    PD_TRY(pd_visit_strips(&nest, CYCLES_PER_ENTRY, apply_strip, &job));
    return pd_output_close(&result, out);
}

typedef struct {
    polyad_type type;
    polyad_entry_function *function;
    void *context;
} entry_application;

static polyad_status apply_to_each(void *context, int64_t count, const void *x, void *out) {
    const entry_application job = *(const entry_application *)context;
    for (int64_t i = 0; i < count; i++) {
        const polyad_scalar value =
            job.function(job.context, pd_public_scalar(pd_get(job.type, x, i)));
        if (!pd_is_complex(job.type) && value.im != 0)
            return pd_check_scalar("the function's value", value, job.type);
        pd_set(job.type, out, i, pd_scalar_of(value));
    }
    return POLYAD_OK;
}

polyad_status polyad_apply(polyad_entry_function *function, void *context, const polyad_tensor *x,
                           polyad_tensor *out) {
    PD_REQUIRE_POINTER(function);
    PD_REQUIRE_POINTER(x);
    return polyad_apply_blocks(apply_to_each, &(entry_application){x->type, function, context}, x,
                               out);
}
