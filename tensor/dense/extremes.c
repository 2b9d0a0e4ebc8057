// Minima and maxima over modes.
#include "tensor/engine/extremes.h"

#include "tensor/dense/check.h"

#include <polyad/tensor/arithmetic.h>

// Splits x's loops between the two nests, and numbers the positions of each in row-major order.
static void set_loops(const polyad_tensor *x, const bool *is_searched, const polyad_tensor *values,
                      pd_extremes *job) {
    job->kept.count = job->searched.count = 0;
    for (int n = x->order - 1, kept = values->order; n >= 0; n--) {
        pd_nest *nest = is_searched[n] ? &job->searched : &job->kept;
        pd_nest_add(nest, (pd_loop){.extent = x->extent[n],
                                    .stride = {x->stride[n], pd_nest_size(nest),
                                               is_searched[n] ? 0 : values->stride[--kept]}});
    }
}

static polyad_status find(bool greatest, const polyad_tensor *x, int count, const int *modes,
                          polyad_tensor *out, int64_t *places) {
    PD_TRY(pd_check_tensor("x", x));
    PD_TRY(pd_check_modes(x, count, modes));
    PD_REQUIRE(out || places, "out and places are both NULL");
    bool is_searched[POLYAD_MAX_ORDER] = {0};
    for (int i = 0; i < count; i++) {
        PD_REQUIRE(x->extent[modes[i]] > 0, "mode %d of x is empty, so it has no %s", modes[i],
                   greatest ? "maximum" : "minimum");
        is_searched[modes[i]] = true;
    }
    int64_t extent[POLYAD_MAX_ORDER] = {0};
    int order = 0;
    for (int n = 0; n < x->order; n++)
        if (!is_searched[n])
            extent[order++] = x->extent[n];
    // The places as entries of their size, to check where they lie.
    const polyad_tensor numbers = polyad_tensor_view(POLYAD_F64, places, order, extent, NULL);
    PD_REQUIRE(!places || !pd_overlap(&numbers, x), "places overlaps x");
    PD_AUTO(polyad_tensor) result = {0};
    if (out) {
        PD_TRY(pd_output_open(out, x->type, order, extent, &result));
        PD_TRY(pd_check_apart(&result, "x", x));
        if (places)
            PD_TRY(pd_check_apart(&result, "places", &numbers));
    }
    pd_extremes job;
    job.type = x->type;
    job.greatest = greatest;
    job.a = x->data;
    job.values = result.data;
    job.places = places;
    set_loops(x, is_searched, out ? &result : &numbers, &job);
    PD_TRY(pd_extremes_run(&job));
    return out ? pd_output_close(&result, out) : POLYAD_OK;
}

polyad_status polyad_minimum(const polyad_tensor *x, int count, const int *modes,
                             polyad_tensor *out, int64_t *places) {
    return find(false, x, count, modes, out, places);
}

polyad_status polyad_maximum(const polyad_tensor *x, int count, const int *modes,
                             polyad_tensor *out, int64_t *places) {
    return find(true, x, count, modes, out, places);
}
