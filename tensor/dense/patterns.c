// Tensors whose entries follow from their indices.
#include "tensor/dense/check.h"

#include <math.h>

void pd_set_identity(const polyad_tensor *x) {
    const polyad_tensor diagonal = pd_diagonal(x);
    pd_fill(0, x);
    pd_fill(1, &diagonal);
}

polyad_status polyad_identity(polyad_type type, int64_t rows, int64_t columns, polyad_tensor *out) {
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, type, 2, (int64_t[]){rows, columns}, &result));
    pd_set_identity(&result);
    return pd_output_close(&result, out);
}

// The offset of a is the index.
static polyad_status count_up(void *context, pd_loop inner, pd_loop second, const int64_t *offset) {
    const pd_map *map = context;
    const pd_strip strip =
        pd_map_strip(map, inner, second, (int64_t[PD_OPERANDS]){[PD_C] = offset[PD_C]});
    pd_kernels_for(map->type)->ramp(&strip, offset[PD_A]);
    return POLYAD_OK;
}

polyad_status polyad_range(polyad_type type, polyad_scalar start, polyad_scalar step, int64_t count,
                           polyad_tensor *out) {
    PD_TRY(pd_check_scalar("start", start, type));
    PD_TRY(pd_check_scalar("step", step, type));
    PD_REQUIRE(isfinite(start.re) && isfinite(start.im) && isfinite(step.re) && isfinite(step.im),
               "a range needs a finite start and step");
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, type, 1, &count, &result));
    pd_map map = {.a_type = type,
                  .type = type,
                  .a = result.data,
                  .c = result.data,
                  .alpha = pd_scalar_of(start),
                  .beta = pd_scalar_of(step)};
    pd_nest nest;
    nest.count = 0;
    pd_nest_add(&nest, (pd_loop){.extent = count, .stride = {1, 0, result.stride[0]}});
    PD_TRY(pd_visit_strips(&nest, (double)pd_bytes(type) / 8, count_up, &map));
    return pd_output_close(&result, out);
}
