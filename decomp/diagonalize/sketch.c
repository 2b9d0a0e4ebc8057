// A first estimate from a sketch of the stack: a few matrices that the same rotation diagonalizes.
// They are slices with all other indices equal, and sums of them with random signs.
#include "decomp/diagonalize/stack.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/matrix.h"

enum {
    FEWEST_MATRICES = 16,
    MOST_SWEEPS = 8
};

static const double TOLERANCE = 0.02; // about the sketch's own error

static int64_t sketch_size(const pd_stack *stack) {
    return pd_max(FEWEST_MATRICES, pd_round_up(stack->dimension, 8));
}

bool pd_stack_has_sketch(const pd_stack *stack) {
    return stack->order > 2 || stack->entries.extent[1] >= 4 * sketch_size(stack);
}

static void sketch_entry(const pd_stack *stack, int64_t i, int64_t j, const double *signs,
                         int64_t size, double *sums) {
    const int64_t count = stack->entries.extent[1];
    for (int64_t first = 0; stack->order == 2 && first < count; first += size) {
        const double *row = pd_at(
            &stack->entries, pd_packing_position(&stack->packing, 2, (int64_t[]){i, j}), first);
        for (int64_t m = 0; m < pd_min(size, count - first); m++)
            sums[m] += signs[first + m] * row[m];
    }
    for (int64_t term = 0; stack->order > 2 && term < pd_max(count, stack->dimension); term++) {
        int64_t multiset[POLYAD_MAX_ORDER];
        for (int n = 0; n < stack->order; n++)
            multiset[n] = n == 0 ? i : n == 1 ? j : term % stack->dimension;
        pd_multiset_sort(stack->order, multiset);
        sums[term % size] +=
            signs[term] * *pd_at(&stack->entries,
                                 pd_packing_position(&stack->packing, stack->order, multiset),
                                 term % count);
    }
}

polyad_status pd_stack_sketch_rotation(const pd_stack *stack, const polyad_tensor *rotation) {
    const int64_t n = stack->dimension;
    const int64_t size = sketch_size(stack);
    const int64_t terms = pd_max(stack->entries.extent[1], n);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor sums = pd_scope_matrix(&scope, POLYAD_F64, n * (n + 1) / 2, size);
    double *signs = pd_scope_array(&scope, terms, sizeof *signs);
    PD_TRY(scope.status);
    for (int64_t term = 0; term < terms; term++)
        signs[term] = pd_random_stream(0, (uint64_t)term) & 1 ? 1 : -1;
    pd_fill(0, &sums);
    for (int64_t i = 0, row = 0; i < n; i++)
        for (int64_t j = i; j < n; j++)
            sketch_entry(stack, i, j, signs, size, pd_at(&sums, row++, 0));

    const polyad_symmetric matrices = {.order = 2, .dimension = n, .entries = pd_transposed(&sums)};
    const pd_stack_input input = {.packed = &matrices, .matrices = NULL, .count = size};
    pd_stack sketch;
    PD_TRY(pd_stack_new(&scope, &input, &sketch));
    PD_TRY(pd_stack_load(&input, NULL, NULL, &sketch));
    pd_sweep sweep = {.largest_angle = 1};
    for (int i = 0; i < MOST_SWEEPS && sweep.largest_angle > 10 * TOLERANCE; i++)
        PD_TRY(pd_sweep_matrices(&sketch, TOLERANCE / 4, &sweep));
    pd_stack_read_rotation(&sketch, rotation);
    return POLYAD_OK;
}
