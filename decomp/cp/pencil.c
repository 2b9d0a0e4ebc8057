// After Leurgans, Ross and Abel (1993). Two random combinations of the slices of a tensor of order
// 3 are S_i = A D_i B^T. With S_1 = U S V', the eigenvectors W of S^-1 U' S_2 V give B^T = W^-1 V'.
// Contracted with a column of V W, the tensor is a single term, whose vectors power steps find.
#include "decomp/cp/pencil.h"

#include "decomp/cp/span.h"

#include "tensor/dense/random.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"
#include "tensor/products/labelled.h"

#include <math.h>

enum {
    SPARE_DIRECTIONS = 2,
    POWER_STEPS = 2
};

static pd_grouping grouping_at(const pd_cp_target *layout, int second, int third, int64_t rank) {
    pd_grouping groups = {.bounds = {0, second, third, layout->factors}, .by_size = {0, 1, 2}};
    for (int g = 0; g < 3; g++) {
        groups.extent[g] = 1;
        for (int n = groups.bounds[g]; n < groups.bounds[g + 1]; n++)
            groups.extent[g] *= pd_min(layout->extent[n], rank + SPARE_DIRECTIONS);
        for (int i = g; i > 0 && groups.extent[g] > groups.extent[groups.by_size[i - 1]]; i--) {
            groups.by_size[i] = groups.by_size[i - 1];
            groups.by_size[i - 1] = g;
        }
    }
    return groups;
}

pd_grouping pd_group_modes(const pd_cp_target *layout, int64_t rank) {
    pd_grouping best = grouping_at(layout, 1, 2, rank);
    double highest = 0;
    for (int second = 1; second < layout->factors; second++) {
        for (int third = second + 1; third < layout->factors; third++) {
            const pd_grouping groups = grouping_at(layout, second, third, rank);
            const double middle = (double)groups.extent[groups.by_size[1]] / (double)rank;
            const double least = (double)groups.extent[groups.by_size[2]];
            // Without a third group the terms cannot be told apart.
            const double merit = least == 1 ? 1e-9 * middle : fmin(middle, 4) + 1e-3 * log(least);
            if (merit > highest) {
                best = groups;
                highest = merit;
            }
        }
    }
    return best;
}

// Sets `duals` to V W and `factor` to B, for x's modes in the order A, B, C.
static polyad_status solve_pencil(const polyad_tensor *x, uint64_t seed, const polyad_tensor *duals,
                                  const polyad_tensor *factor) {
    const int64_t rank = factor->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(polyad_tensor) slices = {0};
    const polyad_tensor pair = pd_scope_matrix(&scope, x->type, 2, x->extent[2]);
    const polyad_tensor left = pd_scope_matrix(&scope, x->type, x->extent[0], rank);
    const polyad_tensor right = pd_scope_matrix(&scope, x->type, rank, x->extent[1]);
    const polyad_tensor half = pd_scope_matrix(&scope, x->type, rank, x->extent[1]);
    const polyad_tensor w = pd_scope_matrix(&scope, x->type, rank, rank);
    double *values = pd_scope_array(&scope, pd_min(x->extent[0], x->extent[1]), sizeof *values);
    PD_TRY(scope.status);
    pd_random_normal(seed, &pair);
    PD_TRY(polyad_mode_product(x, &pair, 2, POLYAD_PLAIN, &slices));
    const polyad_tensor s[] = {pd_select(&slices, 2, 0), pd_select(&slices, 2, 1)};
    PD_TRY(pd_svd(&s[0], &left, values, &right));
    for (int64_t r = rank - 1; r >= 0; r--)
        values[r] = values[r] > 64 * DBL_EPSILON * values[0] ? 1 / values[r] : 0;
    pd_set_identity(&w);
    if (x->extent[2] > 1) {
        PD_TRY(pd_adjoint_matmul(&left, &s[1], &half));
        PD_TRY(pd_matmul_adjoint(&half, &right, &w));
        pd_scale_mode(&w, 0, values, &w);
        PD_TRY(pd_eigenvectors(&w, &w));
    }
    const polyad_tensor transposed = pd_transposed(factor);
    PD_TRY(pd_adjoint_matmul(&right, &w, duals));
    return pd_least_squares(&w, &right, &transposed);
}

// Splits each column of `columns`, as a tensor of the modes from `first` to `end`, into vectors.
static polyad_status split_columns(const polyad_tensor *columns, const pd_cp_target *layout,
                                   int first, int end, const pd_terms *terms) {
    pd_labelled whole = {.tensor = {.type = columns->type}};
    for (int n = first; n < end; n++)
        pd_add_mode(&whole, n, layout->extent[n]);
    pd_add_mode(&whole, PD_RANK_LABEL, pd_terms_rank(terms));
    whole.tensor = polyad_tensor_view(columns->type, columns->data, whole.tensor.order,
                                      whole.tensor.extent, NULL);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor conjugates = pd_scope_copy(&scope, layout->type, &terms->vectors);
    double *norms = pd_scope_array(&scope, pd_terms_rank(terms), sizeof *norms);
    PD_TRY(scope.status);
    const int count = end - first;
    for (int step = 0; step < (count > 1 ? POWER_STEPS * count : count); step++) {
        const int mode = first + step % count;
        pd_labelled operands[POLYAD_MAX_ORDER] = {whole};
        for (int n = first, used = 1; n < end; n++) {
            const polyad_tensor other = pd_factor_of(layout, &conjugates, n);
            if (n != mode)
                operands[used++] = pd_label_factor(&other, n);
        }
        const polyad_tensor factor = pd_factor_of(layout, &terms->vectors, mode);
        const polyad_tensor conjugate = pd_factor_of(layout, &conjugates, mode);
        const pd_labelled out = pd_label_factor(&factor, mode);
        PD_TRY(pd_contract_all(count, operands, NULL, &out));
        pd_normalize_columns(&factor, norms);
        pd_map_tensors(PD_CONJUGATE, 0, &factor, 0, NULL, &conjugate);
    }
    return POLYAD_OK;
}

// For a tensor of order 3 whose first two extents reach the rank. B is its first factor.
static polyad_status start_three_way(const polyad_tensor *x, uint64_t seed, const pd_terms *terms) {
    const pd_cp_target layout = pd_layout_of(x);
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(polyad_tensor) singles = {0};
    polyad_tensor turned;
    const polyad_tensor duals =
        pd_scope_matrix(&scope, x->type, x->extent[0], pd_terms_rank(terms));
    PD_TRY(scope.status);
    pd_terms_randomize(&layout, pd_random_stream(seed, 0), 0, terms);
    const polyad_tensor factor = pd_factor_of(&layout, &terms->vectors, 0);
    PD_TRY(polyad_permute(x, (int[]){1, 0, 2}, &turned));
    PD_TRY(solve_pencil(&turned, seed, &duals, &factor));
    PD_TRY(polyad_permute(x, (int[]){1, 2, 0}, &turned));
    PD_TRY(polyad_mode_product(&turned, &duals, 2, POLYAD_TRANSPOSED, &singles));
    return split_columns(&singles, &layout, 1, 3, terms);
}

polyad_status pd_pencil_start(const polyad_tensor *x, const pd_grouping *groups, uint64_t seed,
                              pd_terms *terms, pd_remainder *remainder) {
    const int64_t rank = pd_terms_rank(terms);
    const pd_cp_target layout = pd_layout_of(x);
    polyad_tensor grouped = {.data = x->data, .type = x->type, .order = 3};
    for (int i = 0; i < 3; i++) {
        const int g = groups->by_size[i];
        grouped.extent[i] = groups->extent[g];
        grouped.stride[i] = g == 2 ? 1 : groups->extent[2] * (g == 0 ? groups->extent[1] : 1);
    }
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(pd_core) core = {0};
    PD_TRY(pd_compress(&grouped, rank, SPARE_DIRECTIONS, &core));
    const pd_cp_target inner = pd_layout_of(&core.tensor);
    const pd_cp_target outer = pd_layout_of(&grouped);
    const pd_terms small = pd_terms_new(&scope, &inner, rank);
    pd_terms three = pd_terms_new(&scope, &outer, rank);
    PD_TRY(scope.status);
    const int64_t free_entries =
        polyad_tensor_size(x) - polyad_tensor_size(&core.tensor) -
        (rank + SPARE_DIRECTIONS) * (pd_target_rows(&outer) - pd_target_rows(&inner));
    if (2 * free_entries > polyad_tensor_size(x))
        *remainder =
            (pd_remainder){.variance = fmax(pow(pd_norm(x), 2) - pow(pd_norm(&core.tensor), 2), 0) /
                                       (double)free_entries,
                           .strongest = core.next_value};
    PD_TRY(start_three_way(&core.tensor, seed, &small));
    PD_TRY(pd_terms_from_core(&core, &small, &three));
    pd_terms_randomize(&layout, pd_random_stream(seed, 1), 0, terms);
    for (int i = 0; i < 3; i++) {
        const int *bounds = groups->bounds + groups->by_size[i];
        const polyad_tensor columns = pd_factor_of(&outer, &three.vectors, i);
        PD_TRY(split_columns(&columns, &layout, bounds[0], bounds[1], terms));
    }
    pd_terms_normalize(&layout, terms);
    terms->error = INFINITY;
    return POLYAD_OK;
}
