#include "decomp/diagonalize/stack.h"

#include "tensor/linalg/matrix.h"

#include <math.h>

static polyad_tensor padded_matrix(pd_scope *scope, int64_t rows, int64_t columns) {
    const int64_t width = pd_round_up(columns, PD_CACHE_LINE / sizeof(double));
    return (polyad_tensor){pd_scope_zeros(scope, rows, (size_t)width * sizeof(double)),
                           POLYAD_F64,
                           2,
                           {rows, columns},
                           {width, 1}};
}

// No rotation changes a multiple of the identity, but it would inflate the curvature.
static void remove_traces(const pd_stack *stack) {
    const int64_t count = stack->entries.extent[1];
    for (int64_t i = 0; i < stack->dimension; i++)
        for (int64_t k = 0; k < count; k++)
            stack->traces[k] += *pd_at(&stack->entries, pd_stack_diagonal_row(stack, i), k) /
                                (double)stack->dimension;
    for (int64_t i = 0; i < stack->dimension; i++)
        for (int64_t k = 0; k < count; k++)
            *pd_at(&stack->entries, pd_stack_diagonal_row(stack, i), k) -= stack->traces[k];
}

polyad_status pd_stack_new(pd_scope *scope, const polyad_symmetric *a, pd_stack *stack) {
    const polyad_tensor rows = pd_stack_rows(a);
    const polyad_tensor columns = pd_transposed(&rows);
    *stack = (pd_stack){a->order,
                        a->dimension,
                        pd_packing_new(scope, a->order, a->dimension),
                        padded_matrix(scope, columns.extent[0], columns.extent[1]),
                        padded_matrix(scope, a->dimension, a->dimension),
                        pd_scope_array(scope, columns.extent[0], sizeof(double)),
                        0,
                        pd_scope_zeros(scope, columns.extent[1], sizeof(double))};
    PD_TRY(scope->status);
    pd_multiplicities(a->order, a->dimension, stack->multiplicities);
    pd_set_identity(&stack->rotation);
    pd_copy(&columns, &stack->entries);
    stack->norm = fmax(pd_norm(&stack->entries), DBL_MIN);
    if (!isfinite(stack->norm))
        return PD_FAIL(POLYAD_ERROR_DATA, "the norm of the stack overflows");
    pd_scale(1 / stack->norm, &stack->entries, &stack->entries);
    if (a->order == 2)
        remove_traces(stack);
    return POLYAD_OK;
}

polyad_status pd_stack_rotate(const pd_stack *stack, const polyad_tensor *rotation) {
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor product =
        pd_scope_matrix(&scope, POLYAD_F64, stack->dimension, stack->dimension);
    PD_TRY(scope.status);
    PD_TRY(pd_matmul(rotation, &stack->rotation, &product));
    pd_copy(&product, &stack->rotation);
    return pd_transform_columns(stack->order, &stack->entries, rotation, &stack->entries);
}
