// Change of basis:  to[b1, ..., bN] = sum over i of u[b1, i1] ... u[bN, iN] from[i1, ..., iN].
//
// It goes one mode at a time, and uses the partial symmetry between the steps, as do Schatz, Low,
// van de Geijn and Kolda (2014) for blocks. After s steps the tensor is symmetric in its s new
// indices and in its remaining old ones, and only the distinct entries of each group are stored: a
// row for each multiset of old indices, holding each multiset of new ones for each tensor of the
// stack.
//
// New multisets are ordered by their largest index, so those that index b may extend form a prefix.
// With u's rows reversed, that order is the packed order read backwards.
#include "tensor/base/threads.h"

#include "tensor/linalg/matrix.h"
#include "tensor/symmetric/symmetric.h"

enum {
    TENSORS_TOGETHER = 48,
    FIBRES_TOGETHER = 64
};

typedef struct {
    int order;
    pd_packing old_indices, new_indices;
    polyad_tensor reversed_u, transposed_u; // the second is of the first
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

// One worker's place in a step.
typedef struct {
    const transform_step *job;
    int64_t multiset[POLYAD_MAX_ORDER]; // the old indices that remain
    int64_t *positions;                 // of the rows of `before` that have one more
    int64_t *starts;                    // of each new index in a row of `after`
    void *buffer;
} step_cursor;

static void locate_rows(step_cursor *at, int64_t row_before) {
    const pd_packing *packing = &at->job->plan->old_indices;
    const int remaining = at->job->plan->order - at->job->step;
    pd_packing_insertions(packing, remaining, at->multiset, 0, at->positions);
    for (int64_t i = 0; row_before > 1 && i < packing->dimension; i++)
        at->positions[i] *= row_before;
    pd_multiset_next(remaining - 1, packing->dimension, at->multiset);
}

// Each new index b gets u[b] times the columns that it may extend. A tile also writes past the end
// of its shorter rows, but only where a later tile writes again: hence the columns go backwards.
static void extend_row(step_cursor *at, int64_t row_before, void *after) {
    static const int64_t ADJACENT[PD_MAX_TILE_COLUMNS] = {
        0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
        16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
        32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47};
    const transform_step *job = at->job;
    const polyad_tensor *u = &job->plan->reversed_u;
    const pd_kernels *kernels = pd_kernels_for(u->type);
    const int64_t widest = PD_TILE_VECTORS * kernels->lanes;
    pd_tile tile = {.depth = u->extent[1],
                    .a = NULL,
                    .a_row = u->stride[0],
                    .a_step = 1,
                    .b = at->buffer,
                    .b_step = widest,
                    .prefetch = at->buffer};
    locate_rows(at, row_before);
    int64_t lowest = u->extent[0];
    for (int64_t end = row_before; end > 0; end -= widest) {
        const int64_t first = pd_max(0, end - widest);
        while (lowest > 0 &&
               pd_packing_count(&job->plan->new_indices, job->step, lowest) * job->width > first)
            lowest--;
        kernels->gather(&(pd_scattered){.data = pd_advance(u->type, job->before, first),
                                        .rows = u->extent[1],
                                        .columns = end - first,
                                        .row_offset = at->positions,
                                        .column_offset = ADJACENT},
                        at->buffer, widest);

        for (int64_t i = 0; first > 0 && i < u->extent[1];
             i++) // hardware does not foresee the next columns
            for (int64_t line = 1; line <= PD_TILE_VECTORS; line++)
                __builtin_prefetch(
                    (char *)pd_advance(u->type, job->before, at->positions[i] + first) -
                        line * PD_CACHE_LINE,
                    0, 2);
        tile.c = pd_advance(u->type, after, first);
        for (int64_t b = lowest; b < u->extent[0]; b += kernels->tile_rows) {
            const int64_t height = pd_min(kernels->tile_rows, u->extent[0] - b);
            const int64_t longest =
                pd_packing_count(&job->plan->new_indices, job->step, b + height) * job->width;
            tile.a = pd_advance(u->type, u->data, b * u->stride[0]);
            tile.c_rows = at->starts + b;
            kernels->tile(&tile, height, pd_min(end, longest) - first);
        }
    }
}

// A single tensor starts with one entry in each row, so there the vectors run along the new index.
static polyad_status extend_fibres(step_cursor *at, int64_t count, void *after) {
    const polyad_tensor *u = &at->job->plan->reversed_u;
    const pd_kernels *kernels = pd_kernels_for(u->type);
    const int64_t origin = 0;
    for (int64_t i = 0; i < count; i++) {
        locate_rows(at, 1);
        kernels->gather(&(pd_scattered){.data = (void *)at->job->before,
                                        .rows = 1,
                                        .columns = u->extent[1],
                                        .row_offset = &origin,
                                        .column_offset = at->positions},
                        pd_advance(u->type, at->buffer, i * u->extent[1]), 0);
    }
    const polyad_tensor fibres = polyad_matrix_view(u->type, at->buffer, count, u->extent[1]);
    const polyad_tensor products = polyad_matrix_view(u->type, after, count, u->extent[0]);
    return pd_matmul(&fibres, &at->job->plan->transposed_u, &products);
}

static polyad_status step_rows(void *context, int64_t piece, int worker) {
    (void)worker;
    const transform_step *job = context;
    const transform *plan = job->plan;
    const polyad_type type = plan->from->type;
    const int64_t dimension = plan->old_indices.dimension;
    const int kept = plan->order - job->step - 1;
    const int64_t rows = pd_packing_size(&plan->old_indices, kept);
    const int64_t row_before = pd_packing_size(&plan->new_indices, job->step) * job->width;
    const int64_t row_after = pd_packing_size(&plan->new_indices, job->step + 1) * job->width;
    PD_AUTO(pd_scope) scope = {0};
    step_cursor at = {
        .job = job,
        .multiset = {0},
        .positions = pd_scope_array(&scope, dimension, sizeof(int64_t)),
        .starts = pd_scope_array(&scope, plan->new_indices.dimension, sizeof(int64_t)),
        .buffer = pd_scope_zeros(&scope, dimension * FIBRES_TOGETHER, (size_t)pd_bytes(type))};
    PD_TRY(scope.status);
    for (int64_t b = 0; b < plan->new_indices.dimension; b++)
        at.starts[b] = pd_packing_count(&plan->new_indices, job->step + 1, b) * job->width;
    const int64_t first = pd_piece_start(rows, job->pieces, piece);
    const int64_t end = pd_piece_start(rows, job->pieces, piece + 1);
    pd_packing_multiset(&plan->old_indices, kept, first, at.multiset);
    for (int64_t row = first; row < end; row += row_before == 1 ? FIBRES_TOGETHER : 1) {
        void *after = pd_advance(type, job->after, row * row_after);
        if (row_before == 1)
            PD_TRY(extend_fibres(&at, pd_min(FIBRES_TOGETHER, end - row), after));
        else
            extend_row(&at, row_before, after);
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
        transform_step job = {.plan = plan,
                              .step = step,
                              .width = width,
                              .before = stages[step % 2],
                              .after = stages[(step + 1) % 2]};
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
    transform plan = {.order = order,
                      .old_indices = pd_packing_new(&scope, order, u->extent[1]),
                      .new_indices = pd_packing_new(&scope, order, u->extent[0]),
                      .reversed_u = pd_scope_matrix(&scope, from->type, u->extent[0], u->extent[1]),
                      .transposed_u =
                          pd_scope_matrix(&scope, from->type, u->extent[1], u->extent[0]),
                      .from = from,
                      .to = to};
    PD_TRY(scope.status);
    polyad_tensor reversed = pd_range(u, 0, u->extent[0] - 1, u->extent[0]);
    reversed.stride[0] = -u->stride[0];
    pd_copy(&reversed, &plan.reversed_u);
    reversed = pd_transposed(&reversed);
    pd_copy(&reversed, &plan.transposed_u);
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
