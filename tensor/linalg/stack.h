// Runs one operation on each matrix of a stack: small ones by the kernel, a lane each, and all
// others one at a time.
#pragma once

#include "tensor/dense/check.h"

// A tensor as a stack of matrices. Its own last `modes` modes, from 0 to 2, are a number, a column
// or a matrix. An operand that is absent has no tensor.
typedef struct {
    const polyad_tensor *tensor;
    int modes;
} pd_stacked;

typedef struct {
    int order;
    int64_t extent[POLYAD_MAX_ORDER];
} pd_stack_shape;

// The shape to which the stacks of a and b broadcast, with room for `modes` more. b may be absent.
polyad_status pd_broadcast_stacks(pd_stacked a, pd_stacked b, int modes, pd_stack_shape *shape);

// An operand's stride along a mode of that shape.
static inline int64_t pd_stack_stride(pd_stacked x, const pd_stack_shape *shape, int mode) {
    const int own = x.tensor ? mode - shape->order + x.tensor->order - x.modes : -1;
    return own < 0 || x.tensor->extent[own] == 1 ? 0 : x.tensor->stride[own];
}

typedef struct {
    pd_matrix_operation operation;
    pd_stack_shape shape;
    pd_stacked operand[PD_MATRIX_OPERANDS];
    const polyad_tensor *given[PD_RESULT]; // the inputs as the caller has them, for messages
    double cutoff;                         // 0 for the default
} pd_matrix_stack;

// A failure names the first matrix that it holds for.
polyad_status pd_matrix_stack_run(const pd_matrix_stack *stack);
