#include "decomp/symmetric_cp/koszul.h"

#include "decomp/symmetric_cp/gaps.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <polyad/tensor/products.h>

enum {
    SLICES = 5,
    BLOCKS = 10, // pairs of them, and triples
    RANK_OF_A_TERM = 6,
    KERNEL = 5 // that the slices' symmetry leaves in any tensor's matrix
};

// The place of a set of slices, as bits, among the sets of its size.
static int64_t place_of(unsigned set) {
    int64_t place = 0;
    for (unsigned other = 0; other < set; other++)
        place += __builtin_popcount(other) == __builtin_popcount(set);
    return place;
}

static void fill_blocks(const polyad_tensor *slices, const polyad_tensor *matrix) {
    const int64_t n = slices->extent[1];
    pd_fill(0, matrix);
    for (unsigned triple = 0; triple < 1U << SLICES; triple++) {
        double sign = 1;
        for (int i = 0; __builtin_popcount(triple) == 3 && i < SLICES; i++) {
            if (!(triple >> i & 1))
                continue;
            const polyad_tensor slice = pd_select(slices, 0, i);
            const polyad_tensor rows = pd_range(matrix, 0, place_of(triple) * n, n);
            const polyad_tensor block = pd_range(&rows, 1, place_of(triple ^ 1U << i) * n, n);
            pd_scale(sign, &slice, &block);
            sign = -sign;
        }
    }
}

polyad_status pd_koszul_rank_of(const polyad_symmetric *a, double rounding, pd_koszul_rank *rank) {
    const int64_t size = BLOCKS * a->dimension;
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(polyad_tensor) dense = {0};
    PD_AUTO(polyad_tensor) slices = {0};
    const polyad_tensor mixture = pd_scope_matrix(&scope, a->entries.type, a->dimension, SLICES);
    const polyad_tensor matrix = pd_scope_matrix(&scope, a->entries.type, size, size);
    double *values = pd_scope_array(&scope, size, sizeof *values);
    PD_TRY(scope.status);
    pd_random_normal(0, &mixture);
    PD_TRY(pd_orthogonal_basis(&mixture, &mixture));
    PD_TRY(polyad_symmetric_unpack(a, &dense));
    PD_TRY(polyad_mode_product(&dense, &mixture, 0, POLYAD_TRANSPOSED, &slices));
    fill_blocks(&slices, &matrix);
    PD_TRY(pd_svd(&matrix, NULL, values, NULL));
    int64_t count = 0;
    while (count < size - KERNEL && values[count] > rounding)
        count++;
    *rank = (pd_koszul_rank){.bound = pd_divide_up(count, RANK_OF_A_TERM),
                             .is_deficient = count < size - KERNEL};
    const pd_sequence sequence = {.values = values, .count = size - KERNEL, .ends_loosely = true};
    for (int64_t terms = a->dimension; terms * RANK_OF_A_TERM < sequence.count; terms++)
        if (pd_gap_strength(sequence, terms * RANK_OF_A_TERM) >= 1)
            rank->gap = terms;
    rank->noise =
        pd_noise_after(sequence, rank->gap * RANK_OF_A_TERM) / pd_noise_after(sequence, 0);
    return POLYAD_OK;
}
