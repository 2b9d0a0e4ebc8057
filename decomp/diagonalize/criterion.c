// The criterion of a stored stack, for the quasi-Newton engine. The stack is never rotated along
// the way: a diagonal entry is a tensor's scalar product with an outer power of one row of W.
#include "decomp/diagonalize/stack.h"
#include "decomp/solvers/quasi_newton.h"
#include "tensor/base/threads.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static const double CURVATURE_FLOOR = 1e-14; // for a stack of unit norm
static const double LEAST_STIFFNESS = 0.02;

// Above order 2, half of the modes are contracted first, which keeps the tables of powers small.
// The matrices have a column for each row of W.
typedef struct {
    const pd_stack *stack;
    int staying;             // the modes that are not
    polyad_tensor unfolding; // distinct sets of contracted indices x (of staying ones x tensors)
    pd_powers contracted, powers;
    double *multiplicities;    // of the staying sets
    polyad_tensor partial;     // the tensors after that contraction
    polyad_tensor diagonals;   // one row for each tensor
    polyad_tensor combination; // the tensors weighted by those diagonal entries
    polyad_tensor slopes;      // half the gradient by each row of W
    polyad_tensor b;
    polyad_tensor stiffness; // each pair's curvature, relative to that of a diagonal stack
} stack_criterion;

static polyad_status combine_matrices(const stack_criterion *work, const polyad_tensor *powers) {
    PD_TRY(pd_adjoint_matmul(&work->stack->entries, powers, &work->diagonals));
    return pd_matmul(&work->stack->entries, &work->diagonals, &work->combination);
}

static polyad_status combine_tensors(const stack_criterion *work, const polyad_tensor *vectors,
                                     const polyad_tensor *powers) {
    const int64_t count = work->diagonals.extent[0];
    const int64_t n = work->stack->dimension;
    const pd_kernels *kernels = pd_kernels_for(POLYAD_F64);
    pd_powers_fill(&work->contracted, vectors);
    PD_TRY(pd_adjoint_matmul(&work->unfolding, &work->contracted.table[work->contracted.order],
                             &work->partial));
    pd_fill(0, &work->diagonals);
    pd_fill(0, &work->combination);
    for (int64_t k = 0; k < count; k++) {
        const double *partial = pd_at(&work->partial, k, 0);
        double *diagonal = pd_at(&work->diagonals, k, 0);
        kernels->sum_across_rows(&(pd_strip){.rows = powers->extent[0],
                                             .count = n,
                                             .a = partial,
                                             .b = powers->data,
                                             .c = diagonal,
                                             .row = {count * n, n},
                                             .step = {1, 1}});
        kernels->elementwise[PD_MULTIPLY_ADD](&(pd_strip){.rows = powers->extent[0],
                                                          .count = n,
                                                          .a = partial,
                                                          .b = diagonal,
                                                          .c = work->combination.data,
                                                          .row = {count * n, 0, n},
                                                          .step = {1, 1, 1}});
    }
    return POLYAD_OK;
}

static polyad_status evaluate(void *context, pd_point *point) {
    const stack_criterion *work = context;
    const pd_stack *stack = work->stack;
    const int64_t n = stack->dimension;
    const polyad_tensor vectors = pd_transposed(&point->w);
    const polyad_tensor *powers = &work->powers.table[work->staying];
    pd_powers_fill(&work->powers, &vectors);
    pd_scale_mode(powers, 0, work->multiplicities, powers);
    PD_TRY(stack->order == 2 ? combine_matrices(work, powers)
                             : combine_tensors(work, &vectors, powers));
    pd_scale_mode(&work->combination, 0, work->multiplicities, &work->combination);
    if (work->staying > 1)
        pd_powers_gradient(&work->powers, &work->combination, &work->slopes);
    PD_TRY(pd_matmul(&point->w, work->staying > 1 ? &work->slopes : &work->combination, &work->b));
    pd_scale((double)stack->order / work->staying, &work->b, &work->b);

    // The diagonal of b is the order times each row's share of the value.
    point->value = 0;
    for (int64_t i = 0; i < n; i++) {
        point->value += *pd_at(&work->b, i, i) / stack->order;
        for (int64_t j = 0; j < n; j++) {
            const double curvature =
                (*pd_at(&work->b, i, i) + *pd_at(&work->b, j, j)) * *pd_at(&work->stiffness, i, j);
            *pd_at(&point->gradient, i, j) = *pd_at(&work->b, j, i) - *pd_at(&work->b, i, j);
            *pd_at(&point->curvature, i, j) =
                curvature > CURVATURE_FLOOR ? curvature : CURVATURE_FLOOR;
        }
    }
    return POLYAD_OK;
}

// The sum over the stack of the products of two entries with only the indices p and q.
static double corner_product(const pd_stack *stack, int64_t p, int64_t q, int first_q_count,
                             int second_q_count) {
    return pd_real_dot(stack->entries.stride[0],
                       pd_at(&stack->entries, pd_stack_corner_row(stack, p, q, first_q_count), 0),
                       pd_at(&stack->entries, pd_stack_corner_row(stack, p, q, second_q_count), 0));
}

// Real data leave many pairs far flatter than their diagonal entries suggest. Measuring that once
// for each run halves the iterations on EEG.
static void measure_stiffness(const pd_stack *stack, const polyad_tensor *stiffness) {
    const int n = stack->order;
    for (int64_t p = 0; p < stack->dimension; p++) {
        for (int64_t q = p + 1; q < stack->dimension; q++) {
            const double diagonal =
                corner_product(stack, p, q, 0, 0) + corner_product(stack, p, q, n, n);
            const double loss = n * (corner_product(stack, p, q, 1, 1) +
                                     corner_product(stack, p, q, n - 1, n - 1)) +
                                (n - 1) * (corner_product(stack, p, q, 0, 2) +
                                           corner_product(stack, p, q, n, n - 2));
            if (diagonal > 0)
                *pd_at(stiffness, p, q) = *pd_at(stiffness, q, p) =
                    fmin(2, fmax(LEAST_STIFFNESS, 1 - loss / diagonal));
        }
    }
}

typedef struct {
    const stack_criterion *work;
    int64_t *positions; // a row's worth for each piece
    int pieces;
} unfolding_job;

// Each row is weighted by its multiplicity, so that plain powers can meet it.
static polyad_status unfold_rows(void *context, int64_t piece, int worker) {
    (void)worker;
    const unfolding_job *job = context;
    const stack_criterion *work = job->work;
    const pd_stack *stack = work->stack;
    const int64_t count = stack->entries.extent[1];
    const int64_t size = work->combination.extent[0];
    const int64_t first = pd_piece_start(work->unfolding.extent[0], job->pieces, piece);
    int64_t *positions = job->positions + piece * size;
    int64_t fixed[POLYAD_MAX_ORDER] = {0};
    pd_packing_multiset(&stack->packing, work->contracted.order, first, fixed);
    for (int64_t row = first;
         row < pd_piece_start(work->unfolding.extent[0], job->pieces, piece + 1); row++) {
        const double multiplicity = pd_multiset_multiplicity(work->contracted.order, fixed);
        const double *from = stack->entries.data;
        double *to = pd_at(&work->unfolding, row, 0);
        pd_packing_slice(&stack->packing, stack->order, work->staying, fixed, positions);
        for (int64_t e = 0; count == 1 && e < size; e++)
            to[e] = multiplicity * from[positions[e]];
        for (int64_t e = 0; count > 1 && e < size; e++)
            for (int64_t k = 0; k < count; k++)
                to[e * count + k] = multiplicity * from[positions[e] * count + k];
        pd_multiset_next(work->contracted.order, stack->dimension, fixed);
    }
    return POLYAD_OK;
}

static polyad_status unfold(pd_scope *scope, stack_criterion *work) {
    const pd_stack *stack = work->stack;
    const int64_t n = stack->dimension;
    const int contracted = stack->order - work->staying;
    const int64_t size = work->combination.extent[0];
    work->unfolding =
        pd_scope_matrix(scope, POLYAD_F64, pd_packing_size(&stack->packing, contracted),
                        size * stack->entries.extent[1]);
    work->partial = pd_scope_matrix(scope, POLYAD_F64, work->unfolding.extent[1], n);
    pd_powers_new(scope, POLYAD_F64, contracted, n, n, &work->contracted);
    const int pieces = (int)pd_min(work->unfolding.extent[0],
                                   pd_workers(8 * (double)polyad_tensor_size(&work->unfolding)));
    unfolding_job job = {.work = work,
                         .positions = pd_scope_array(scope, pieces * size, sizeof(int64_t)),
                         .pieces = pieces};
    PD_TRY(scope->status);
    return pd_parallel(pieces, pieces, unfold_rows, &job);
}

polyad_status pd_stack_quasi_newton(const pd_stack *stack, bool from_sketch, pd_goal goal,
                                    pd_monitor *monitor) {
    const int64_t n = stack->dimension;
    PD_AUTO(pd_scope) scope = {0};
    stack_criterion work = {.stack = stack, .staying = stack->order == 2 ? 2 : stack->order / 2};
    const int64_t size = pd_packing_size(&stack->packing, work.staying);
    pd_powers_new(&scope, POLYAD_F64, work.staying, n, n, &work.powers);
    work.multiplicities = pd_scope_array(&scope, size, sizeof(double));
    work.combination = pd_scope_matrix(&scope, POLYAD_F64, size, n);
    work.diagonals = pd_scope_matrix(&scope, POLYAD_F64, stack->entries.extent[1], n);
    work.slopes = pd_scope_matrix(&scope, POLYAD_F64, n, n);
    work.b = pd_scope_matrix(&scope, POLYAD_F64, n, n);
    work.stiffness = pd_scope_matrix(&scope, POLYAD_F64, n, n);
    const polyad_tensor w = pd_scope_matrix(&scope, POLYAD_F64, n, n);
    PD_TRY(scope.status);
    pd_multiplicities(work.staying, n, work.multiplicities);
    pd_fill(1, &work.stiffness);
    pd_set_identity(&w);
    if (from_sketch)
        PD_TRY(pd_stack_sketch_rotation(stack, &w));
    else
        measure_stiffness(stack, &work.stiffness);
    if (stack->order > 2)
        PD_TRY(unfold(&scope, &work));
    PD_TRY(pd_quasi_newton(
        &(pd_criterion){.geometry = &PD_ROTATIONS, .evaluate = evaluate, .context = &work}, goal,
        monitor, &w, NULL));
    return pd_stack_rotate(stack, &w);
}
