#include "decomp/congruence/blocks.h"

#include "tensor/base/threads.h"
#include "tensor/linalg/matrix.h"

#include <polyad/tensor/products.h>

enum {
    BLOCK_ENTRIES = 16384
};

typedef struct {
    const polyad_tensor *stack;
    int pieces;
    void *spare;
    pd_block_work *work;
    const void *context;
} job;

int pd_block_pieces(const polyad_tensor *stack) {
    const double cycles = (double)polyad_tensor_size(stack) * (2 + (double)stack->extent[1] / 8);
    return (int)pd_min(stack->extent[0],
                       pd_workers(pd_is_complex(stack->type) ? 4 * cycles : cycles));
}

static polyad_status run_piece(void *context, int64_t piece, int worker) {
    (void)worker;
    const job *j = context;
    const int64_t size = j->stack->extent[1] * j->stack->extent[2];
    const int64_t most = pd_max(1, BLOCK_ENTRIES / size);
    const int64_t begin = pd_piece_start(j->stack->extent[0], j->pieces, piece);
    const int64_t end = pd_piece_start(j->stack->extent[0], j->pieces, piece + 1);
    for (int64_t first = begin; first < end; first += most) {
        const pd_block block = {.matrices = pd_range(j->stack, 0, first, pd_min(most, end - first)),
                                .first = first,
                                .piece = (int)piece,
                                .spare = pd_advance(j->stack->type, j->spare, begin * size)};
        PD_TRY(j->work(j->context, &block));
    }
    return POLYAD_OK;
}

polyad_status pd_run_blocks(const polyad_tensor *stack, int pieces, void *spare,
                            pd_block_work *work, const void *context) {
    job j = {.stack = stack, .pieces = pieces, .spare = spare, .work = work, .context = context};
    return pd_parallel(pieces, pieces, run_piece, &j);
}

typedef struct {
    const polyad_tensor *v, *out;
    polyad_tensor adjoint;
} congruence;

static polyad_status turn_block(const void *context, const pd_block *block) {
    const congruence *c = context;
    const int64_t count = block->matrices.extent[0];
    const polyad_tensor half =
        pd_stack_at(c->v->type, block->spare, count, c->v->extent[1], c->v->extent[0]);
    const polyad_tensor rows = pd_all_rows(&block->matrices);
    const polyad_tensor half_rows = pd_all_rows(&half);
    polyad_tensor out = pd_range(c->out, 0, block->first, count);
    PD_TRY(pd_matmul(&rows, &c->adjoint, &half_rows));
    return polyad_mode_product(&half, c->v, 1, POLYAD_PLAIN, &out);
}

polyad_status pd_congruence(const polyad_tensor *stack, const polyad_tensor *v, void *spare,
                            const polyad_tensor *out) {
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor transposed = pd_transposed(v);
    const congruence c = {
        .v = v, .out = out, .adjoint = pd_scope_copy(&scope, v->type, &transposed)};
    PD_TRY(scope.status);
    if (pd_is_complex(v->type))
        pd_map_tensors(PD_CONJUGATE, 0, &c.adjoint, 0, NULL, &c.adjoint);
    // A stack that shrinks in place overwrites earlier blocks, which must be done by then.
    const bool shrinks = out->data == stack->data && v->extent[0] < v->extent[1];
    return pd_run_blocks(stack, shrinks ? 1 : pd_block_pieces(stack), spare, turn_block, &c);
}
