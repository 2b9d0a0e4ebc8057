// The working copy of a stack, and the two engines that diagonalize it.
#pragma once

#include "decomp/solvers/quasi_newton.h"
#include "tensor/symmetric/symmetric.h"

#include <polyad/decomp/diagonalize.h>

// Each distinct entry has a row that runs through the stack, so that rotating a pair of indices
// combines whole rows. Rows of matrices are padded with zeros to whole vectors. Complex matrices
// are split into Hermitian ones; their imaginary parts follow the real ones in further rows, and
// so do the rotation's.
typedef struct {
    int order;
    int64_t dimension;
    bool is_complex;
    pd_packing packing;
    polyad_tensor entries;  // float64: distinct entries x tensors, in the basis of `rotation`
    polyad_tensor rotation; // float64, padded alike
    double *multiplicities;
    double norm;    // of the caller's stack, which is divided by it
    double *traces; // what was taken off each matrix's diagonal
} pd_stack;

// A caller's real packed stack, or else its dense complex matrices.
typedef struct {
    const polyad_symmetric *packed;
    const polyad_tensor *matrices;
    int64_t count;
} pd_stack_input;

polyad_status pd_stack_new(pd_scope *scope, const pd_stack_input *input, pd_stack *stack);

// Fills the stack, in the basis of a rotation in double precision. That and `weights` may be NULL.
polyad_status pd_stack_load(const pd_stack_input *input, const double *weights,
                            const polyad_tensor *rotation, pd_stack *stack);

// Into float64 or complex128 matrices. The diagonals are in the caller's units.
void pd_stack_read_rotation(const pd_stack *stack, const polyad_tensor *out);
void pd_stack_read_diagonals(const pd_stack *stack, const polyad_tensor *out);

// Changes the basis of a real stack by a further rotation.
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

// Gives each pair of matrix indices in turn its best rotation, if that matters at this tolerance.
polyad_status pd_sweep_matrices(const pd_stack *stack, double tolerance, pd_sweep *sweep);

// For higher orders, where turning one pair costs nearly as much as turning all: each round turns
// the most gainful pairs that share no index.
polyad_status pd_sweep_tensors(const pd_stack *stack, double tolerance, int64_t rounds,
                               pd_sweep *sweep);

// A rough rotation from a few matrices drawn from a real stack, where that is much cheaper.
bool pd_stack_has_sketch(const pd_stack *stack);
polyad_status pd_stack_sketch_rotation(const pd_stack *stack, const polyad_tensor *rotation);

// Runs the quasi-Newton engine on a real stack's criterion, from that rotation or from where it
// stands.
polyad_status pd_stack_quasi_newton(const pd_stack *stack, bool from_sketch, pd_goal goal,
                                    pd_monitor *monitor);

// Runs both engines until no pair rotation improves the criterion. A warm stack is nearly there.
polyad_status pd_stack_diagonalize(const pd_stack *stack, polyad_route route, bool is_warm,
                                   pd_monitor *monitor);
