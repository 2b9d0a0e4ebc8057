// The block Krylov range finder (Halko, Martinsson and Tropp 2011; Musco and Musco 2015), with
// thick restarts. A basis Q starts from M M' times random vectors. The SVD of M' Q = V S W' gives
// the estimates U = Q W, and what M V has outside Q is both their residual and the next block.
// Since M M' only ever acts on such estimates, small values are as accurate as an SVD gives them.
#include "decomp/tucker/krylov.h"

#include "tensor/dense/random.h"
#include "tensor/linalg/gram.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <math.h>

enum {
    SPARE_VECTORS = 2,
    ROUGH_SPARE_VECTORS = 4, // few steps must do
    BLOCKS = 4,              // in the basis; a restart keeps half of them
    MEMORY_BOUND_WIDTH = 16
};

static const double TRACE = 1e-12;

typedef struct {
    const pd_unfolding *m;
    int64_t block, size;  // columns of a block, and of the basis so far
    polyad_tensor basis;  // Q
    polyad_tensor images; // M' Q
    polyad_tensor turn;   // W'
    polyad_tensor residuals;
    double *values;
} solver;

static int64_t block_for(int64_t count, bool is_rough) {
    return pd_round_up(count + (is_rough ? ROUGH_SPARE_VECTORS : SPARE_VECTORS), 8);
}

double pd_krylov_step_cost(const pd_unfolding *m, int64_t count, bool is_rough) {
    const double block = (double)block_for(count, is_rough);
    if (2 * BLOCKS * block > (double)m->rows)
        return INFINITY;
    return (double)m->columns * (2 * (double)m->rows * fmax(block, MEMORY_BOUND_WIDTH) +
                                 2 * BLOCKS * block * block) +
           100 * pow(BLOCKS * block, 3);
}

typedef polyad_status multiplier(const pd_unfolding *m, const polyad_tensor *in,
                                 const polyad_tensor *out);

// Through contiguous copies in the tensor's type.
static polyad_status apply(multiplier *times, const pd_unfolding *m, const polyad_tensor *in,
                           const polyad_tensor *out) {
    PD_AUTO(pd_scope) scope = {0};
    const bool is_single = pd_is_single(m->x.type);
    const polyad_tensor from = is_single ? pd_scope_copy(&scope, m->x.type, in) : *in;
    const polyad_tensor to =
        is_single ? pd_scope_matrix(&scope, m->x.type, out->extent[0], out->extent[1]) : *out;
    PD_TRY(scope.status);
    PD_TRY(times(m, &from, &to));
    if (is_single)
        pd_copy(&to, out);
    return POLYAD_OK;
}

static polyad_status remove_basis(const solver *s, const polyad_tensor *block) {
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor basis = pd_range(&s->basis, 1, 0, s->size);
    const polyad_tensor shares = pd_scope_matrix(&scope, block->type, s->size, s->block);
    PD_TRY(scope.status);
    PD_TRY(pd_adjoint_matmul(&basis, block, &shares));
    pd_scale(-1, &shares, &shares);
    return pd_matmul_with(PD_ACCUMULATE, &basis, &shares, block);
}

// Residuals that hold only rounding may lie anywhere, so it takes two rounds to leave the basis.
// Those of a structured tensor may lie wholly within it, and need a trace of noise to get out.
static polyad_status extend(solver *s, int64_t step) {
    const polyad_tensor block = pd_range(&s->basis, 1, s->size, s->block);
    const polyad_tensor images = pd_range(&s->images, 1, s->size, s->block);
    PD_TRY(pd_orthogonal_basis(&s->residuals, &block));
    if (s->size > 0) {
        pd_random_normal((uint64_t)step, &s->residuals);
        pd_map_tensors(PD_COMBINE, 1, &block, TRACE, &s->residuals, &block);
    }
    for (int round = 0; s->size > 0 && round < 2; round++) {
        PD_TRY(remove_basis(s, &block));
        PD_TRY(pd_straighten_columns(&block));
    }
    s->size += s->block;
    return apply(pd_unfolding_adjoint_times, s->m, &block, &images);
}

// matrix <- the leading columns of matrix W, a few rows at a time
static polyad_status turn_columns(const solver *s, int64_t count, const polyad_tensor *matrix) {
    const int64_t rows = pd_min(matrix->extent[0], 4096);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor room = pd_scope_matrix(&scope, matrix->type, rows, count);
    PD_TRY(scope.status);
    const polyad_tensor turn = polyad_matrix_view(matrix->type, s->turn.data, count, s->size);
    for (int64_t first = 0; first < matrix->extent[0]; first += rows) {
        const polyad_tensor all =
            pd_range(matrix, 0, first, pd_min(rows, matrix->extent[0] - first));
        const polyad_tensor part = pd_range(&all, 1, 0, s->size);
        const polyad_tensor turned = pd_range(&room, 0, 0, all.extent[0]);
        const polyad_tensor front = pd_range(&all, 1, 0, count);
        PD_TRY(pd_matmul_adjoint(&part, &turn, &turned));
        pd_copy(&turned, &front);
    }
    return POLYAD_OK;
}

// Turns the basis into the estimates, and takes the first block's residuals, times their values.
static polyad_status estimate(solver *s) {
    const polyad_tensor images = pd_range(&s->images, 1, 0, s->size);
    const polyad_tensor turn = polyad_matrix_view(images.type, s->turn.data, s->size, s->size);
    PD_TRY(pd_tall_svd(&images, s->values, &turn));
    PD_TRY(turn_columns(s, s->size, &s->basis));
    PD_TRY(turn_columns(s, s->size, &s->images));
    const polyad_tensor leading = pd_range(&s->images, 1, 0, s->block);
    PD_TRY(apply(pd_unfolding_times, s->m, &leading, &s->residuals));
    PD_TRY(remove_basis(s, &s->residuals));
    return remove_basis(s, &s->residuals);
}

// The start misses values whose squares are lost in rounding. So in the first step an estimate at
// rounding level is judged too: its vector may hold just a little of a larger value.
static bool is_met(const solver *s, pd_krylov_goal goal) {
    const double rounding = 4 * pd_epsilon(s->m->x.type) * s->values[0];
    for (int64_t i = 0; i < goal.judged; i++) {
        const polyad_tensor residual = pd_select(&s->residuals, 1, i);
        const double value = s->values[i];
        const double gap = value - s->values[s->block - 1];
        const double narrow = goal.narrow_gap * value;
        const double tolerance = goal.tolerance * (gap < narrow ? sqrt(gap / narrow) : 1);
        if ((value > rounding || s->size == s->block) &&
            pd_norm(&residual) > value * (tolerance * value + rounding))
            return false;
    }
    return true;
}

// u + r / s^2 is a power step that has been paid for already.
static polyad_status give_vectors(const solver *s, const polyad_tensor *vectors, double *values) {
    for (int64_t i = 0; i < vectors->extent[1]; i++) {
        const polyad_tensor u = pd_select(&s->basis, 1, i);
        const polyad_tensor residual = pd_select(&s->residuals, 1, i);
        const polyad_tensor out = pd_select(vectors, 1, i);
        const double square = s->values[i] * s->values[i];
        pd_map_tensors(PD_COMBINE, 1, &u, pd_norm(&residual) < square ? 1 / square : 0, &residual,
                       &out);
        values[i] = s->values[i];
    }
    return pd_straighten_columns(vectors);
}

polyad_status pd_krylov_vectors(const pd_unfolding *m, pd_krylov_goal goal,
                                const polyad_tensor *vectors, double *values, bool *has_converged) {
    const polyad_type type = vectors->type;
    const int64_t block = block_for(vectors->extent[1], goal.is_rough);
    // The images of a full basis take at most a quarter of the tensor's memory, if they can.
    const int64_t affordable = m->rows * pd_bytes(m->x.type) / pd_bytes(type) / 4 / block;
    const int64_t blocks = pd_max(2, pd_min(pd_min(BLOCKS, goal.most_steps), affordable));
    const int64_t most = blocks * block;
    PD_AUTO(pd_scope) scope = {0};
    solver s = {.m = m,
                .block = block,
                .basis = pd_scope_matrix(&scope, type, m->rows, most),
                .images = pd_scope_matrix(&scope, type, most, m->columns),
                .turn = pd_scope_matrix(&scope, type, most, most),
                .residuals = pd_scope_matrix(&scope, type, m->rows, block),
                .values = pd_scope_array(&scope, most, sizeof(double))};
    PD_TRY(scope.status);
    s.images = pd_transposed(&s.images);
    const polyad_tensor first = pd_range(&s.images, 1, 0, block);
    pd_random_normal(0, &s.residuals);
    PD_TRY(apply(pd_unfolding_adjoint_times, m, &s.residuals, &first));
    PD_TRY(apply(pd_unfolding_times, m, &first, &s.residuals));
    *has_converged = false;
    for (int64_t step = 0; step < goal.most_steps && !*has_converged; step++) {
        PD_TRY(pd_check_interruption());
        s.size = s.size == most ? blocks / 2 * block : s.size;
        PD_TRY(extend(&s, step));
        PD_TRY(estimate(&s));
        *has_converged = is_met(&s, goal);
    }
    return give_vectors(&s, vectors, values);
}
