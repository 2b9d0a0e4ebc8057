// The subspace power method (Kileel and Pereira 2019). The terms' vectors are the unit x at which
//
//     f(x) = |U' x^n|^2
//
// reaches 1, for the orthonormal basis U of the flattening's leading columns. Here many starts
// climb at once, by matrix products and Barzilai and Borwein's step lengths. The terms that they
// find then leave the span together, and new starts look for the others.
#include "decomp/canonical.h"
#include "decomp/cp/terms.h"
#include "decomp/symmetric_cp/flattening.h"
#include "tensor/base/threads.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <math.h>

enum {
    BLOCK = 24, // starts that climb together
    MOST_STEPS = 400,
    MOST_FAILED_ROUNDS = 6
};

static const double LONGEST_STEP = 0.7;
static const double SAME_VECTOR = 0.99; // a cosine; a true neighbour is found in a later round

typedef struct {
    const pd_flattening *flattening;
    int n;
    polyad_tensor basis;       // of what is left of the span, times the roots of the multiplicities
    polyad_tensor functionals; // right diag(values)^-1, in the same coordinates
    double tolerance;          // on the gradient
    double shortfall;          // of f below 1, that noise explains
    uint64_t seed;
    polyad_tensor found; // a column for each start
    double *shares;      // f there, less a margin if it has not converged
} span;

typedef struct {
    pd_powers powers;
    polyad_tensor x, gradient, last_step, last_gradient, coordinates, image;
    double share[BLOCK], slope[BLOCK], length[BLOCK];
} climb;

// f, and its gradient across x: U U' x^n contracted with conj(x) in all modes but one, less f x.
static polyad_status evaluate(const span *job, climb *at) {
    pd_powers_fill(&at->powers, &at->x);
    PD_TRY(pd_adjoint_matmul(&job->basis, &at->powers.table[job->n], &at->coordinates));
    PD_TRY(
        pd_matmul_with(PD_CONJUGATE_A | PD_CONJUGATE_B, &job->basis, &at->coordinates, &at->image));
    pd_column_products(&at->coordinates, &at->coordinates, at->share);
    pd_powers_gradient(&at->powers, &at->image, &at->gradient);
    const polyad_tensor along = pd_range(&at->image, 0, 0, at->x.extent[0]);
    pd_scale_mode(&at->x, 1, at->share, &along);
    if (pd_is_complex(at->x.type))
        pd_map_tensors(PD_CONJUGATE, 0, &at->gradient, 0, NULL, &at->gradient);
    pd_map_tensors(PD_COMBINE, 1.0 / job->n, &at->gradient, -1, &along, &at->gradient);
    pd_column_products(&at->gradient, &at->gradient, at->slope);
    return POLYAD_OK;
}

static void normalize(const polyad_tensor *x) {
    double factors[BLOCK];
    pd_column_products(x, x, factors);
    for (int k = 0; k < BLOCK; k++)
        factors[k] = 1 / sqrt(factors[k]);
    pd_scale_mode(x, 1, factors, x);
}

// The length is s's / s'y, for the last step s and the fall y in the gradient over it. The first
// is that of the plain power step.
static void step(const span *job, bool is_first, climb *at) {
    double squares[BLOCK];
    double bends[BLOCK];
    if (!is_first) {
        pd_map_tensors(PD_COMBINE, 1, &at->last_gradient, -1, &at->gradient, &at->last_gradient);
        pd_column_products(&at->last_step, &at->last_step, squares);
        pd_column_products(&at->last_step, &at->last_gradient, bends);
    }
    for (int k = 0; k < BLOCK; k++) {
        const double length = is_first       ? 1 / at->share[k]
                              : bends[k] > 0 ? squares[k] / bends[k]
                                             : INFINITY;
        at->length[k] = sqrt(at->slope[k]) > job->tolerance
                            ? fmin(length, LONGEST_STEP / sqrt(at->slope[k]))
                            : 0;
    }
    pd_copy(&at->gradient, &at->last_gradient);
    pd_scale_mode(&at->gradient, 1, at->length, &at->last_step);
    pd_map_tensors(PD_COMBINE, 1, &at->x, 1, &at->last_step, &at->x);
    normalize(&at->x);
}

// It stops when most have converged: new starts cost less than the slowest would.
static polyad_status climb_block(void *context, int64_t block, int worker) {
    (void)worker;
    const span *job = context;
    const polyad_type type = job->basis.type;
    const int64_t dimension = job->flattening->dimension;
    PD_AUTO(pd_scope) scope = {0};
    climb at = {.coordinates = pd_scope_matrix(&scope, type, job->basis.extent[1], BLOCK),
                .image = pd_scope_matrix(&scope, type, job->basis.extent[0], BLOCK)};
    polyad_tensor *const columns[] = {&at.x, &at.gradient, &at.last_step, &at.last_gradient};
    for (size_t i = 0; i < sizeof columns / sizeof(void *); i++)
        *columns[i] = pd_scope_matrix(&scope, type, dimension, BLOCK);
    pd_powers_new(&scope, type, job->n, dimension, BLOCK, &at.powers);
    PD_TRY(scope.status);
    pd_random_normal(pd_random_stream(job->seed, (uint64_t)block), &at.x);
    normalize(&at.x);
    for (int steps = 0, converged = 0; steps < MOST_STEPS && 4 * converged < 3 * BLOCK; steps++) {
        PD_TRY(pd_check_interruption());
        if (steps > 0)
            step(job, steps == 1, &at);
        PD_TRY(evaluate(job, &at));
        converged = 0;
        for (int k = 0; k < BLOCK; k++) {
            const bool has_converged = sqrt(at.slope[k]) <= job->tolerance;
            job->shares[block * BLOCK + k] =
                at.share[k] - (has_converged ? 0 : sqrt(at.slope[k]) + 2e-10);
            converged += has_converged;
        }
    }
    const polyad_tensor found = pd_range(&job->found, 1, block * BLOCK, BLOCK);
    pd_copy(&at.x, &found);
    return POLYAD_OK;
}

// Copies the distinct vectors whose share is high enough to the front of `out`, the best first.
// A false maximum would spoil all later terms, so lower ones are taken only if `must_take`.
static polyad_status take_best(const span *job, int64_t starts, bool must_take,
                               const polyad_tensor *out, int64_t *count) {
    PD_AUTO(pd_scope) scope = {0};
    int64_t *order = pd_scope_array(&scope, starts, sizeof *order);
    const polyad_tensor cosines = pd_scope_matrix(&scope, out->type, starts, starts);
    PD_TRY(scope.status);
    const polyad_tensor found = pd_range(&job->found, 1, 0, starts);
    PD_TRY(pd_adjoint_matmul(&found, &found, &cosines));
    pd_order_falling(starts, job->shares, order);
    const bool has_none = job->shares[order[0]] < 1 - job->shortfall;
    const int64_t most = !has_none   ? out->extent[1]
                         : must_take ? pd_divide_up(out->extent[1], 4)
                                     : 0;
    const double least = has_none ? job->shares[order[starts / 4]] : 1 - job->shortfall;
    *count = 0;
    for (int64_t i = 0; i < starts && *count < most && job->shares[order[i]] >= least; i++) {
        bool is_new = true;
        for (int64_t j = 0; is_new && j < *count; j++)
            is_new = pd_squared_magnitude(pd_entry(&cosines, order[i], order[j])) <
                     SAME_VECTOR * SAME_VECTOR;
        if (is_new)
            order[(*count)++] = order[i];
    }
    const polyad_tensor taken = pd_range(out, 1, 0, *count);
    pd_arrange_columns(&found, order, NULL, &taken);
    return POLYAD_OK;
}

static polyad_status turn_columns(const polyad_tensor *turn, polyad_tensor *matrix) {
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor before = pd_scope_copy(&scope, matrix->type, matrix);
    PD_TRY(scope.status);
    *matrix = polyad_matrix_view(matrix->type, matrix->data, matrix->extent[0], turn->extent[1]);
    return pd_matmul(&before, turn, matrix);
}

// With the flattening F = sum_r w_r p_r q_r^T, q_r^T F^+ p_s is 0 unless r is s. So the other terms
// span what the found terms' functionals q_r^T F^+ take to 0.
static polyad_status deflate(span *job, const polyad_tensor *vectors) {
    const polyad_type type = vectors->type;
    const int64_t rank = job->basis.extent[1];
    const int64_t count = vectors->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    pd_powers powers;
    pd_powers_new(&scope, type, job->flattening->order / 2, vectors->extent[0], count, &powers);
    const polyad_tensor q = pd_scope_matrix(&scope, type, rank, rank);
    PD_TRY(scope.status);
    const polyad_tensor normals = pd_range(&q, 1, 0, count);
    const polyad_tensor complement = pd_range(&q, 1, count, rank - count);
    const polyad_tensor functionals = pd_transposed(&job->functionals);
    pd_powers_fill(&powers, vectors);
    PD_TRY(pd_matmul_with(PD_CONJUGATE_A | PD_CONJUGATE_B, &functionals,
                          &powers.table[powers.order], &normals));
    PD_TRY(pd_orthogonal_basis(&normals, &q));
    PD_TRY(turn_columns(&complement, &job->basis));
    return turn_columns(&complement, &job->functionals);
}

static polyad_status lay_out(pd_scope *scope, const pd_flattening *flattening, int64_t rank,
                             span *job) {
    const int n = flattening->order - flattening->order / 2;
    const polyad_tensor left = pd_range(&flattening->left, 1, 0, rank);
    const polyad_tensor right = pd_range(&flattening->right, 1, 0, rank);
    const double noise = rank < flattening->count
                             ? fabs(flattening->values[rank] / flattening->values[rank - 1])
                             : 0;
    *job = (span){.flattening = flattening,
                  .n = n,
                  .basis = pd_scope_copy(scope, left.type, &left),
                  .functionals = pd_scope_copy(scope, left.type, &right),
                  .tolerance = fmin(fmax(1e-3 * noise, 1e-13), 1e-5),
                  .shortfall = fmin(fmax(noise * noise, 1e-10), 0.01),
                  .found = pd_scope_matrix(scope, left.type, flattening->dimension,
                                           pd_round_up(rank, (int64_t)2 * BLOCK)),
                  .shares =
                      pd_scope_array(scope, pd_round_up(rank, (int64_t)2 * BLOCK), sizeof(double))};
    const double *roots = pd_root_multiplicities(scope, n, flattening->dimension);
    const double *right_roots =
        pd_root_multiplicities(scope, flattening->order / 2, flattening->dimension);
    PD_TRY(scope->status);
    for (int64_t r = 0; r < rank; r++)
        job->shares[r] = 1 / flattening->values[r];
    pd_scale_mode(&job->basis, 0, roots, &job->basis);
    pd_scale_mode(&job->functionals, 0, right_roots, &job->functionals);
    pd_scale_mode(&job->functionals, 1, job->shares, &job->functionals);
    return POLYAD_OK;
}

polyad_status pd_subspace_power_method(const pd_flattening *flattening, uint64_t seed,
                                       const polyad_tensor *vectors) {
    const int64_t rank = vectors->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    span job;
    PD_TRY(lay_out(&scope, flattening, rank, &job));
    for (int64_t done = 0, round = 0, failures = 0; done < rank; round++) {
        const polyad_tensor open = pd_range(vectors, 1, done, rank - done);
        const int64_t blocks =
            rank - done > BLOCK ? 2 * pd_divide_up(rank - done, (int64_t)3 * BLOCK) : 1;
        int64_t count = 0;
        job.seed = pd_random_stream(seed, (uint64_t)round);
        PD_TRY(pd_parallel(pd_workers(1e5 * (double)blocks), blocks, climb_block, &job));
        PD_TRY(take_best(&job, blocks * BLOCK,
                         job.shortfall > 1e-6 || failures >= MOST_FAILED_ROUNDS, &open, &count));
        const polyad_tensor found = pd_range(&open, 1, 0, count);
        failures += count == 0;
        done += count;
        if (count > 0 && done < rank)
            PD_TRY(deflate(&job, &found));
    }
    return POLYAD_OK;
}
