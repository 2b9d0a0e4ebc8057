// Change of basis, one mode at a time. After s steps the tensor is symmetric in its s new indices
// and in its remaining old ones, and only the distinct entries of each group are stored: a row for
// each multiset of old indices, holding each multiset of new ones for each tensor of the stack.
//
// New multisets are ordered by their largest index, so those that index b may extend form a prefix.
// With u's rows reversed, that order is the packed order read backwards.
#include "tensor/base/threads.h"
#include "tensor/engine/product.h"
#include "tensor/linalg/matrix.h"
#include "tensor/symmetric/symmetric.h"

#include <string.h>

enum {
    TENSORS_TOGETHER = 48,
    BLOCK_BYTES = 16 << 10
};

typedef struct {
    int order;
    pd_packing old_indices, new_indices;
    polyad_tensor reversed_u;
    const polyad_tensor *from, *to;
    int64_t widest; // the most tensors that go through together
} transform;

typedef struct {
    const transform *plan;
    int step;
    int64_t width; // tensors side by side
    const void *before;
    void *after;
    int64_t pieces;
} transform_step;

// `after` gets, for each new index b, u[b] times the columns of `gathered` that b may extend.
// `gathered` holds the columns from `first` on.
static polyad_status extend(const transform_step *job, const polyad_tensor *gathered, int64_t first,
                            const polyad_tensor *products, void *after) {
    const transform *plan = job->plan;
    const polyad_type type = gathered->type;
    const pd_packing *packing = &plan->new_indices;
    const int64_t end = first + gathered->extent[1];
    int64_t lowest = 0;
    while (pd_packing_count(packing, job->step, lowest + 1) * job->width <= first)
        lowest++;
    const polyad_tensor u = pd_range(&plan->reversed_u, 0, lowest, packing->dimension - lowest);
    const polyad_tensor used =
        polyad_matrix_view(type, products->data, u.extent[0], gathered->extent[1]);
    PD_TRY(pd_matmul(&u, gathered, &used));
    for (int64_t b = lowest; b < packing->dimension; b++) {
        const int64_t count =
            pd_min(end, pd_packing_count(packing, job->step, b + 1) * job->width) - first;
        const int64_t start = pd_packing_count(packing, job->step + 1, b) * job->width + first;
        memcpy(pd_advance(type, after, start),
               pd_advance(type, used.data, (b - lowest) * used.stride[0]),
               (size_t)(count * pd_bytes(type)));
    }
    return POLYAD_OK;
}

static polyad_status step_rows(void *context, int64_t piece, int worker) {
    (void)worker;
    const transform_step *job = context;
    const transform *plan = job->plan;
    const polyad_type type = plan->from->type;
    const pd_kernels *kernels = pd_kernels_for(type);
    const int64_t dimension = plan->old_indices.dimension;
    const int remaining = plan->order - job->step;
    const int64_t rows = pd_packing_size(&plan->old_indices, remaining - 1);
    const int64_t row_before = pd_packing_size(&plan->new_indices, job->step) * job->width;
    const int64_t row_after = pd_packing_size(&plan->new_indices, job->step + 1) * job->width;
    const int64_t block = pd_min(
        row_before, pd_round_up(BLOCK_BYTES / pd_bytes(type) / dimension + 1, PD_MAX_TILE_COLUMNS));
    PD_AUTO(pd_scope) scope = {0};
    int64_t *positions = pd_scope_array(&scope, dimension, sizeof *positions);
    int64_t *columns = pd_scope_array(&scope, block, sizeof *columns);
    polyad_tensor gathered = pd_scope_matrix(&scope, type, dimension, block);
    const polyad_tensor products =
        pd_scope_matrix(&scope, type, plan->new_indices.dimension, block);
    PD_TRY(scope.status);
    for (int64_t j = 0; j < block; j++)
        columns[j] = j;
    const int64_t first_row = pd_piece_start(rows, job->pieces, piece);
    int64_t multiset[POLYAD_MAX_ORDER] = {0};
    pd_packing_multiset(&plan->old_indices, remaining - 1, first_row, multiset);
    for (int64_t row = first_row; row < pd_piece_start(rows, job->pieces, piece + 1); row++) {
        pd_packing_insertions(&plan->old_indices, remaining, multiset, 0, positions);
        for (int64_t i = 0; i < dimension; i++)
            positions[i] *= row_before;
        for (int64_t first = 0; first < row_before; first += block) {
            gathered.extent[1] = pd_min(block, row_before - first);
            kernels->gather(&(pd_scattered){pd_advance(type, job->before, first), dimension,
                                            gathered.extent[1], positions, columns},
                            gathered.data, block);
            PD_TRY(extend(job, &gathered, first, &products,
                          pd_advance(type, job->after, row * row_after)));
        }
        pd_multiset_next(remaining - 1, dimension, multiset);
    }
    return POLYAD_OK;
}

// Entries of each tensor after a step.
static double stage_size(const transform *plan, int steps) {
    return (double)pd_packing_size(&plan->old_indices, plan->order - steps) *
           (double)pd_packing_size(&plan->new_indices, steps);
}

static polyad_status transform_group(void *context, int64_t group, int worker) {
    (void)worker;
    const transform *plan = context;
    const polyad_type type = plan->from->type;
    const int64_t first = group * plan->widest;
    const int64_t width = pd_min(plan->widest, plan->from->extent[1] - first);
    double largest[2] = {0}; // stages take turns in two buffers
    for (int steps = 0; steps <= plan->order; steps++)
        if (stage_size(plan, steps) > largest[steps % 2])
            largest[steps % 2] = stage_size(plan, steps);
    PD_AUTO(pd_scope) scope = {0};
    void *stages[2];
    for (int i = 0; i < 2; i++)
        stages[i] = pd_scope_array(&scope, largest[i] < 0x1p62 ? (int64_t)largest[i] : INT64_MAX,
                                   (size_t)(width * pd_bytes(type)));
    PD_TRY(scope.status);

    const polyad_tensor from = pd_range(plan->from, 1, first, width);
    const polyad_tensor start = polyad_matrix_view(type, stages[0], from.extent[0], width);
    pd_copy(&from, &start);
    for (int step = 0; step < plan->order; step++) {
        transform_step job = {plan, step, width, stages[step % 2], stages[(step + 1) % 2]};
        const int workers = pd_workers(stage_size(plan, step + 1) *
                                       (double)(width * plan->old_indices.dimension) / 8);
        job.pieces = pd_min(workers, pd_packing_size(&plan->old_indices, plan->order - step - 1));
        PD_TRY(pd_parallel(workers, job.pieces, step_rows, &job));
    }
    const polyad_tensor to = pd_range(plan->to, 1, first, width);
    polyad_tensor end = polyad_matrix_view(
        type, pd_advance(type, stages[plan->order % 2], (to.extent[0] - 1) * width), to.extent[0],
        width);
    end.stride[0] = -width;
    pd_copy(&end, &to);
    return POLYAD_OK;
}

polyad_status pd_transform_columns(int order, const polyad_tensor *from, const polyad_tensor *u,
                                   const polyad_tensor *to) {
    if (order == 0 || polyad_tensor_size(to) == 0 || u->extent[1] == 0) {
        order == 0 ? pd_copy(from, to) : pd_fill(0, to);
        return POLYAD_OK;
    }
    PD_AUTO(pd_scope) scope = {0};
    transform plan = {order,
                      pd_packing_new(&scope, order, u->extent[1]),
                      pd_packing_new(&scope, order, u->extent[0]),
                      pd_scope_matrix(&scope, from->type, u->extent[0], u->extent[1]),
                      from,
                      to};
    PD_TRY(scope.status);
    polyad_tensor reversed = pd_range(u, 0, u->extent[0] - 1, u->extent[0]);
    reversed.stride[0] = -u->stride[0];
    pd_copy(&reversed, &plan.reversed_u);
    plan.widest = pd_even_block(from->extent[1], TENSORS_TOGETHER, PD_MAX_TILE_ROWS);
    const int64_t groups = pd_divide_up(from->extent[1], plan.widest);
    const int workers =
        pd_workers(stage_size(&plan, 1) * (double)(from->extent[1] * u->extent[1]) / 8);
    return pd_parallel(groups >= 2 * (int64_t)workers ? workers : 1, groups, transform_group,
                       &plan);
}

polyad_status polyad_symmetric_transform(const polyad_symmetric *a, const polyad_tensor *u,
                                         polyad_symmetric *out) {
    PD_TRY(pd_check_stack("a", a));
    PD_TRY(pd_check_order("u", u, 2));
    PD_TRY(pd_check_like("u", u, a->entries.type, 2, (int64_t[]){u->extent[0], a->dimension}));
    PD_AUTO(polyad_symmetric) result = {0};
    PD_TRY(pd_symmetric_open(out, u->type, pd_stack_count(a), a->order, u->extent[0], &result));
    PD_TRY(pd_check_apart(&result.entries, "a", &a->entries));
    PD_TRY(pd_check_apart(&result.entries, "u", u));
    const polyad_tensor from_rows = pd_stack_rows(a);
    const polyad_tensor to_rows = pd_stack_rows(&result);
    const polyad_tensor from = pd_transposed(&from_rows);
    const polyad_tensor to = pd_transposed(&to_rows);
    PD_TRY(pd_transform_columns(a->order, &from, u, &to));
    return pd_symmetric_close(&result, out);
}
