// The criterion of a stored stack, for the quasi-Newton engine. The stack is never rotated along
// the way: a diagonal entry is a tensor's scalar product with an outer power of one row of W.
#include "decomp/diagonalize/stack.h"
#include "decomp/solvers/quasi_newton.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static const double CURVATURE_FLOOR = 1e-14; // for a stack of unit norm
static const double LEAST_STIFFNESS = 0.02;

// Each matrix has a column for each row of W.
typedef struct {
    const pd_stack *stack;
    pd_contractor contractor; // for a single tensor
    pd_powers powers;
    polyad_tensor diagonals;   // one row for each tensor
    polyad_tensor combination; // the tensors weighted by those diagonal entries
    polyad_tensor slopes;      // half the gradient by each row of W
    polyad_tensor b;
    polyad_tensor stiffness; // each pair's curvature, relative to that of a diagonal stack
} stack_criterion;

static polyad_status find_slopes(const stack_criterion *work, const polyad_tensor *vectors) {
    const pd_stack *stack = work->stack;
    const polyad_tensor *powers = &work->powers.table[stack->order];
    pd_powers_fill(&work->powers, vectors);
    pd_scale_mode(powers, 0, stack->multiplicities, powers);
    PD_TRY(pd_adjoint_matmul(&stack->entries, powers, &work->diagonals));
    PD_TRY(pd_matmul(&stack->entries, &work->diagonals, &work->combination));
    pd_scale_mode(&work->combination, 0, stack->multiplicities, &work->combination);
    pd_powers_gradient(&work->powers, &work->combination, &work->slopes);
    return POLYAD_OK;
}

// One tensor needs no combination, and so no powers of its full order.
static polyad_status find_slopes_of_one(const stack_criterion *work, const polyad_tensor *vectors) {
    double *factors = work->diagonals.data;
    PD_TRY(pd_contractor_run(&work->contractor, vectors, &work->slopes));
    for (int64_t i = 0; i < vectors->extent[1]; i++) {
        const polyad_tensor vector = pd_select(vectors, 1, i);
        const polyad_tensor slope = pd_select(&work->slopes, 1, i);
        factors[i] = work->stack->order * creal(pd_dot(&vector, &slope));
    }
    pd_scale_mode(&work->slopes, 1, factors, &work->slopes);
    return POLYAD_OK;
}

static polyad_status evaluate(void *context, pd_point *point) {
    const stack_criterion *work = context;
    const pd_stack *stack = work->stack;
    const int64_t n = stack->dimension;
    const polyad_tensor vectors = pd_transposed(&point->w);
    PD_TRY(stack->entries.extent[1] == 1 ? find_slopes_of_one(work, &vectors)
                                         : find_slopes(work, &vectors));
    PD_TRY(pd_matmul(&point->w, &work->slopes, &work->b));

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
// for each ascent halves the iterations on EEG.
static void measure_stiffness(const pd_stack *stack, const polyad_tensor *stiffness) {
    const int n = stack->order;
    pd_fill(1, stiffness);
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

polyad_status pd_stack_ascend(const pd_stack *stack, double tolerance, pd_monitor *monitor) {
    const int64_t n = stack->dimension;
    PD_AUTO(pd_scope) scope = {0};
    stack_criterion work = {stack};
    if (stack->entries.extent[1] == 1) {
        PD_TRY(pd_contractor_new(
            &scope, &(polyad_symmetric){stack->order, n, pd_select(&stack->entries, 1, 0)}, 1, n,
            &work.contractor));
    } else {
        pd_powers_new(&scope, POLYAD_F64, stack->order, n, n, &work.powers);
        work.combination = pd_scope_matrix(&scope, POLYAD_F64, stack->entries.extent[0], n);
    }
    work.diagonals = pd_scope_matrix(&scope, POLYAD_F64, stack->entries.extent[1], n);
    work.slopes = pd_scope_matrix(&scope, POLYAD_F64, n, n);
    work.b = pd_scope_matrix(&scope, POLYAD_F64, n, n);
    work.stiffness = pd_scope_matrix(&scope, POLYAD_F64, n, n);
    const polyad_tensor w = pd_scope_matrix(&scope, POLYAD_F64, n, n);
    PD_TRY(scope.status);
    pd_set_identity(&w);
    measure_stiffness(stack, &work.stiffness);
    PD_TRY(
        pd_quasi_newton(&(pd_criterion){&PD_ROTATIONS, evaluate, &work}, tolerance, monitor, &w));
    return pd_stack_rotate(stack, &w);
}
