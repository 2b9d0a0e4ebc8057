// The working copy of a stack, and the two engines that diagonalize it.
#pragma once

#include "decomp/solvers/monitor.h"
#include "tensor/symmetric/symmetric.h"

// Each distinct entry has a row that runs through the stack, so that rotating a pair of indices
// combines whole rows. Rows are padded with zeros to whole vectors.
typedef struct {
    int order;
    int64_t dimension;
    pd_packing packing;
    polyad_tensor entries;  // float64: distinct entries x tensors, in the basis of `rotation`
    polyad_tensor rotation; // float64, padded alike
    double *multiplicities;
    double norm;    // of the caller's stack, which is divided by it
    double *traces; // what was taken off each matrix's diagonal
} pd_stack;

polyad_status pd_stack_new(pd_scope *scope, const polyad_symmetric *a, pd_stack *stack);

// Changes the basis by a further rotation.
polyad_status pd_stack_rotate(const pd_stack *stack, const polyad_tensor *rotation);

// The row of the entry whose indices all equal `index`.
static inline int64_t pd_stack_diagonal_row(const pd_stack *stack, int64_t index) {
    return pd_packing_start(&stack->packing, stack->order, index);
}

// The row of the entry with `q_count` indices q and otherwise p, for p < q.
static inline int64_t pd_stack_corner_row(const pd_stack *stack, int64_t p, int64_t q,
                                          int q_count) {
    int64_t multiset[POLYAD_MAX_ORDER];
    for (int m = 0; m < stack->order; m++)
        multiset[m] = m < stack->order - q_count ? p : q;
    return pd_packing_position(&stack->packing, stack->order, multiset);
}

typedef struct {
    double largest_angle;
    int64_t rotations;
} pd_sweep;

// Gives each pair in turn its best rotation, if that matters at this tolerance.
polyad_status pd_jacobi_sweep(const pd_stack *stack, double tolerance, pd_sweep *sweep);

// Runs the quasi-Newton engine on the stack's criterion.
polyad_status pd_stack_ascend(const pd_stack *stack, double tolerance, pd_monitor *monitor);
