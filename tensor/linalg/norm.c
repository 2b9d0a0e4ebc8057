// Reductions of a whole tensor to one number.
#include "tensor/base/threads.h"
#include "tensor/dense/check.h"
#include "tensor/linalg/matrix.h"

#include <polyad/tensor/arithmetic.h>

#include <math.h>

enum {
    MOST_PIECES = 64,
    NEAR_BYTES = 1 << 20,
    RUN = 1 << 14
};

typedef struct {
    const polyad_tensor *a, *b;
    pd_loop inner;
    pd_nest runs; // over runs of the inner loop, then the other loops
    int64_t pieces, run;
    bool is_far;
    pd_scalar sums[MOST_PIECES];
} dot_plan;

static polyad_status dot_piece(void *context, int64_t piece, int worker) {
    (void)worker;
    dot_plan *plan = context;
    const polyad_type type = plan->a->type;
    const pd_kernels *kernels = pd_kernels_for(type);
    const int64_t total = pd_nest_size(&plan->runs);
    const int64_t first = pd_piece_start(total, plan->pieces, piece);
    pd_scalar sum = 0; // a real kernel adds to its real part
    pd_strip strip = {.rows = 1,
                      .c = &sum,
                      .step = {plan->inner.stride[PD_A], plan->inner.stride[PD_B]},
                      .conjugate_b = true,
                      .is_far = plan->is_far};
    pd_cursor at;
    pd_cursor_start(&at, &plan->runs, first);
    for (int64_t left = pd_piece_start(total, plan->pieces, piece + 1) - first; left > 0; left--) {
        strip.count = pd_min(plan->run, plan->inner.extent - at.index[0] * plan->run);
        strip.a = pd_advance(type, plan->a->data, at.offset[PD_A]);
        strip.b = pd_advance(type, plan->b->data, at.offset[PD_B]);
        kernels->sum_along_rows(&strip);
        pd_cursor_next(&at);
    }
    plan->sums[piece] = sum;
    return POLYAD_OK;
}

pd_scalar pd_dot(const polyad_tensor *a, const polyad_tensor *b) {
    const int64_t size = polyad_tensor_size(a);
    if (size == 0)
        return 0;
    pd_nest nest;
    pd_nest_of(a, b, a, &nest);
    pd_nest_simplify(&nest, PD_A);
    dot_plan plan;
    plan.a = a;
    plan.b = b;
    plan.inner = pd_nest_loop(&nest, 0);
    plan.pieces = pd_min(MOST_PIECES, pd_workers((double)(size * pd_bytes(a->type)) / 8));
    plan.is_far = size * pd_bytes(a->type) > plan.pieces * NEAR_BYTES;
    // Runs of at most RUN entries, in a number that the pieces share evenly.
    const int64_t runs_per_piece = pd_divide_up(size, plan.pieces * RUN);
    const int64_t even_run = pd_divide_up(size, plan.pieces * runs_per_piece);
    plan.run = pd_min(plan.inner.extent, pd_round_up(even_run, PD_MAX_LANES));
    plan.runs.count = 1;
    plan.runs.loop[0] = pd_loop_of_blocks(plan.inner, plan.run);
    pd_nest_append(&plan.runs, &nest, 1);

    pd_parallel((int)plan.pieces, plan.pieces, dot_piece, &plan);
    pd_scalar sum = 0;
    for (int64_t piece = 0; piece < plan.pieces; piece++)
        sum += plan.sums[piece];
    return sum;
}

static double scaled_norm(const polyad_tensor *x, double factor) {
    pd_nest nest;
    pd_nest_of(x, NULL, x, &nest);
    pd_nest_simplify(&nest, PD_A);
    pd_cursor at;
    pd_cursor_start(&at, &nest, 0);
    double sum = 0;
    do {
        const pd_scalar value = pd_get(x->type, x->data, at.offset[PD_A]) * factor;
        sum += pd_squared_magnitude(value);
    } while (pd_cursor_next(&at));
    return sqrt(sum) / factor;
}

// Squares leave the range of a double only if all entries are tiny or one is huge.
double pd_norm(const polyad_tensor *x) {
    const double squares = creal(pd_dot(x, x));
    if (pd_is_single(x->type) || isnan(squares) || polyad_tensor_size(x) == 0 ||
        (squares > 0x1p-900 && squares < INFINITY))
        return sqrt(squares);
    return scaled_norm(x, squares < 1 ? 0x1p600 : 0x1p-600);
}

polyad_status polyad_dot(const polyad_tensor *x, const polyad_tensor *y, polyad_scalar *value) {
    PD_TRY(pd_check_tensor("x", x));
    PD_TRY(pd_check_like("y", y, x->type, x->order, x->extent));
    PD_REQUIRE_POINTER(value);
    *value = pd_public_scalar(pd_dot(x, y));
    return POLYAD_OK;
}

polyad_status polyad_norm(const polyad_tensor *x, double *norm) {
    PD_TRY(pd_check_tensor("x", x));
    PD_REQUIRE_POINTER(norm);
    *norm = pd_norm(x);
    return POLYAD_OK;
}
