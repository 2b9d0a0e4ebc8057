#include "decomp/diagonalize/stack.h"

#include "tensor/linalg/matrix.h"

#include <math.h>
#include <string.h>

static polyad_tensor padded_matrix(pd_scope *scope, int64_t rows, int64_t columns, bool pads) {
    const int64_t width = pads ? pd_round_up(columns, PD_CACHE_LINE / sizeof(double)) : columns;
    return (polyad_tensor){.data = pd_scope_zeros(scope, rows, (size_t)width * sizeof(double)),
                           .type = POLYAD_F64,
                           .order = 2,
                           .extent = {rows, columns},
                           .stride = {width, 1}};
}

static bool is_hermitian(const polyad_tensor *matrices) {
    for (int64_t k = 0; k < matrices->extent[0]; k++) {
        const polyad_tensor a = pd_select(matrices, 0, k);
        for (int64_t i = 0; i < a.extent[0]; i++)
            for (int64_t j = 0; j <= i; j++)
                if (pd_entry(&a, i, j) != conj(pd_entry(&a, j, i)))
                    return false;
    }
    return true;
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

polyad_status pd_stack_new(pd_scope *scope, const pd_stack_input *input, pd_stack *stack) {
    const bool is_complex = !input->packed;
    const int order = is_complex ? 2 : input->packed->order;
    const int64_t n = is_complex ? input->matrices->extent[1] : input->packed->dimension;
    const int64_t size = polyad_symmetric_size(order, n);
    const int64_t parts = 1 + is_complex;
    const int64_t count = input->count * (is_complex && !is_hermitian(input->matrices) ? 2 : 1);
    *stack = (pd_stack){.order = order,
                        .dimension = n,
                        .is_complex = is_complex,
                        .packing = pd_packing_new(scope, order, n),
                        .entries = padded_matrix(scope, parts * size, count, order == 2),
                        .rotation = padded_matrix(scope, parts * n, n, true),
                        .multiplicities = pd_scope_array(scope, parts * size, sizeof(double)),
                        .norm = 0,
                        .traces = pd_scope_array(scope, count, sizeof(double))};
    PD_TRY(scope->status);
    for (int64_t part = 0; part < parts; part++)
        pd_multiplicities(order, n, stack->multiplicities + part * size);
    return POLYAD_OK;
}

// A = H + i K with H and K Hermitian, and the criterion is the sum of theirs.
static polyad_status load_complex(const pd_stack_input *input, const polyad_tensor *rotation,
                                  const pd_stack *stack) {
    const int64_t n = stack->dimension;
    const int64_t size = stack->entries.extent[0] / 2;
    PD_AUTO(polyad_tensor) turned = {0};
    PD_TRY(polyad_convert(input->matrices, POLYAD_C128, &turned));
    if (rotation) {
        PD_AUTO(polyad_tensor) half = {0};
        const polyad_tensor transposed = pd_transposed(rotation);
        PD_TRY(polyad_mode_product(&turned, rotation, 1, POLYAD_PLAIN, &half));
        PD_TRY(polyad_mode_product(&half, &transposed, 2, POLYAD_ADJOINT, &turned));
    }
    for (int64_t k = 0; k < stack->entries.extent[1]; k++) {
        const polyad_tensor a = pd_select(&turned, 0, k % input->count);
        for (int64_t i = 0, row = 0; i < n; i++) {
            for (int64_t j = i; j < n; j++, row++) {
                const pd_scalar own = pd_entry(&a, i, j) / 2;
                const pd_scalar mirrored = conj(pd_entry(&a, j, i)) / 2;
                *pd_at(&stack->entries, row, k) =
                    k < input->count ? creal(own + mirrored) : cimag(own - mirrored);
                *pd_at(&stack->entries, size + row, k) =
                    k < input->count ? cimag(own + mirrored) : -creal(own - mirrored);
            }
        }
    }
    for (int64_t i = 0; rotation && i < 2 * n; i++)
        for (int64_t j = 0; j < n; j++)
            *pd_at(&stack->rotation, i, j) =
                i < n ? creal(pd_entry(rotation, i, j)) : cimag(pd_entry(rotation, i - n, j));
    return POLYAD_OK;
}

polyad_status pd_stack_load(const pd_stack_input *input, const double *weights,
                            const polyad_tensor *rotation, pd_stack *stack) {
    pd_set_identity(&stack->rotation);
    if (stack->is_complex) {
        PD_TRY(load_complex(input, rotation, stack));
    } else {
        const polyad_tensor rows = pd_stack_rows(input->packed);
        const polyad_tensor columns = pd_transposed(&rows);
        pd_copy(&columns, &stack->entries);
    }
    for (int64_t k = 0; weights && k < stack->entries.extent[1]; k++)
        stack->traces[k] = sqrt(weights[k % input->count]);
    if (weights)
        pd_scale_mode(&stack->entries, 1, stack->traces, &stack->entries);
    stack->norm = fmax(pd_norm(&stack->entries), DBL_MIN);
    if (!isfinite(stack->norm))
        return PD_FAIL(POLYAD_ERROR_DATA, "the norm of the stack overflows");
    pd_scale(1 / stack->norm, &stack->entries, &stack->entries);
    memset(stack->traces, 0, (size_t)stack->entries.extent[1] * sizeof *stack->traces);
    if (stack->order == 2)
        remove_traces(stack);
    return rotation && !stack->is_complex ? pd_stack_rotate(stack, rotation) : POLYAD_OK;
}

void pd_stack_read_rotation(const pd_stack *stack, const polyad_tensor *out) {
    const int64_t n = stack->dimension;
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            pd_set_entry(out, i, j,
                         pd_complex(*pd_at(&stack->rotation, i, j),
                                    stack->is_complex ? *pd_at(&stack->rotation, n + i, j) : 0));
}

void pd_stack_read_diagonals(const pd_stack *stack, const polyad_tensor *out) {
    const int64_t count = out->extent[0];
    for (int64_t i = 0; i < stack->dimension; i++) {
        const double *row = pd_at(&stack->entries, pd_stack_diagonal_row(stack, i), 0);
        for (int64_t k = 0; k < count; k++) {
            const double imaginary =
                stack->entries.extent[1] > count ? row[count + k] + stack->traces[count + k] : 0;
            pd_set_entry(out, k, i, pd_complex(row[k] + stack->traces[k], imaginary) * stack->norm);
        }
    }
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
