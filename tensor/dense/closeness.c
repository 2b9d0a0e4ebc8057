// Whether two tensors agree within a tolerance.
#include "tensor/dense/check.h"

#include <polyad/tensor/arithmetic.h>

#include <stdatomic.h>

typedef struct {
    pd_map operands;
    pd_closeness closeness;
    atomic_bool differs;
} comparison;

static polyad_status compare(void *context, pd_loop inner, pd_loop second, const int64_t *offset) {
    comparison *job = context;
    const pd_strip strip = pd_map_strip(&job->operands, inner, second, offset);
    if (!job->differs && !pd_kernels_for(job->operands.type)->are_close(&strip, &job->closeness))
        job->differs = true;
    return POLYAD_OK;
}

polyad_status polyad_all_close(const polyad_tensor *x, const polyad_tensor *y, double relative,
                               double absolute, bool nans_match, bool *are_close) {
    PD_TRY(pd_check_tensor("x", x));
    PD_TRY(pd_check_like("y", y, x->type, x->order, x->extent));
    PD_REQUIRE(relative >= 0 && absolute >= 0, "the tolerances must be at least 0, not %g and %g",
               relative, absolute);
    PD_REQUIRE_POINTER(are_close);
    comparison job = {
        .operands = {.a_type = x->type, .type = x->type, .a = x->data, .b = y->data, .c = x->data},
        .closeness = {.relative = relative, .absolute = absolute, .nans_match = nans_match}};
    pd_nest nest;
    pd_nest_of(x, y, x, &nest);
    PD_TRY(pd_visit_strips(&nest, (double)pd_bytes(x->type) / 8, compare, &job));
    *are_close = !job.differs;
    return POLYAD_OK;
}
