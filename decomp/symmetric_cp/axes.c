// In a basis where all directions are equally strong, independent sources give orthogonal terms of
// one size, whatever their own sizes were. The most diagonal rotation there finds them.
#include "decomp/symmetric_cp/axes.h"

#include "decomp/canonical.h"
#include "decomp/symmetric_cp/balance.h"
#include "decomp/symmetric_cp/noise_levels.h"
#include "tensor/linalg/matrix.h"

#include <polyad/decomp/diagonalize.h>

#include <math.h>

enum {
    TURNS = 30, // of the diagonalization; the terms have settled long before the noise
    SHEARS = 3
};

static const double BALANCED = 1.1; // the strongest direction over the weakest

int64_t pd_significant_axes(const pd_axes *axes, double margin) {
    const double n = (double)axes->count;
    const double entries = (double)pd_noise_entries(axes->order, axes->count);
    const double least = pd_chance_score(axes->count) * exp(margin * sqrt(n / entries));
    int64_t count = 0;
    while (count < axes->count && axes->scores[axes->ranking[count]] > least)
        count++;
    return count;
}

// The noise of axis j moves a vector along that axis, which for a weak vector may be far longer.
double pd_axis_error(const pd_axes *axes, int64_t r) {
    double squares = 0;
    for (int64_t j = 0; j < axes->count; j++)
        squares += j == r ? 0 : pow(axes->levels[j] * axes->sizes[j], 2);
    return sqrt(squares / axes->order) / (axes->levels[r] * axes->sizes[r] * axes->scores[r]);
}

// The entry (i, ..., i, j).
static double near_diagonal(const polyad_symmetric *a, const pd_packing *packing, int64_t i,
                            int64_t j) {
    int64_t index[POLYAD_MAX_ORDER] = {j};
    for (int m = 1; m < a->order; m++)
        index[m] = i;
    pd_multiset_sort(a->order, index);
    return ((const double *)a->entries.data)[pd_packing_position(packing, a->order, index)];
}

static polyad_status score(const polyad_symmetric *a, const pd_packing *packing, pd_axes *axes) {
    PD_TRY(pd_noise_levels(a, axes->levels, axes->purities));
    for (int64_t r = 0; r < axes->count; r++) {
        axes->diagonal[r] = near_diagonal(a, packing, r, r);
        axes->scores[r] = fabs(axes->diagonal[r]) / pow(axes->levels[r], a->order);
        axes->purities[r] = fabs(axes->diagonal[r]) / axes->purities[r];
    }
    pd_order_falling(axes->count, axes->scores, axes->ranking);
    return POLYAD_OK;
}

// Takes the tensor and the filters to the axes that the rows of `change` give.
static polyad_status move(const polyad_tensor *change, const polyad_symmetric *a,
                          const polyad_tensor *filters) {
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(polyad_symmetric) moved = {0};
    const polyad_tensor before = pd_scope_copy(&scope, POLYAD_F64, filters);
    PD_TRY(scope.status);
    PD_TRY(polyad_symmetric_transform(a, change, &moved));
    pd_copy(&moved.entries, &a->entries);
    return pd_matmul_adjoint(&before, change, filters);
}

// The terms are not quite orthogonal, and what they put off the diagonal would pass for noise. This
// is Newton's step towards A(d_i, ..., d_i, d_j) = 0, for each axis i that may hold one.
static void fill_shear(const polyad_symmetric *a, const pd_packing *packing, const pd_axes *axes,
                       const polyad_tensor *shear) {
    const int64_t terms = pd_significant_axes(axes, 0);
    pd_set_identity(shear);
    for (int64_t t = 0; t < terms; t++) {
        const int64_t i = axes->ranking[t];
        for (int64_t j = 0; j < axes->count; j++)
            if (j != i)
                *pd_at(shear, j, i) =
                    -near_diagonal(a, packing, i, j) / near_diagonal(a, packing, i, i);
    }
}

polyad_status pd_axes_of(pd_scope *scope, const pd_symmetric_problem *problem, int64_t count,
                         pd_axes *axes) {
    const polyad_symmetric *whole = &problem->core.tensor;
    *axes = (pd_axes){.order = whole->order,
                      .count = count,
                      .filters = pd_scope_matrix(scope, POLYAD_F64, whole->dimension, count),
                      .sizes = pd_scope_array(scope, count, sizeof(double)),
                      .diagonal = pd_scope_array(scope, count, sizeof(double)),
                      .levels = pd_scope_array(scope, count, sizeof(double)),
                      .scores = pd_scope_array(scope, count, sizeof(double)),
                      .purities = pd_scope_array(scope, count, sizeof(double)),
                      .ranking = pd_scope_array(scope, count, sizeof(int64_t))};
    const polyad_tensor back = pd_scope_matrix(scope, POLYAD_F64, count, count);
    const polyad_tensor filters = pd_scope_matrix(scope, POLYAD_F64, count, count);
    const polyad_tensor room = pd_scope_matrix(scope, POLYAD_F64, count, count);
    const pd_packing packing = pd_packing_new(scope, whole->order, count);
    PD_TRY(scope->status);
    pd_core smaller;
    const polyad_symmetric *a = &smaller.tensor;
    const polyad_diagonalize_options options = {
        .control = {.tolerance = 1e-3, .max_iterations = TURNS}};
    PD_AUTO(polyad_diagonalization) diagonal = {0};
    PD_TRY(pd_compress_core(scope, problem, count, &smaller));
    PD_TRY(pd_balance(a, BALANCED, &back, &filters));
    PD_TRY(polyad_diagonalize(a, &options, &diagonal));
    PD_TRY(pd_matmul_adjoint(&back, &diagonal.rotation, &room));
    pd_normalize_columns(&room, axes->sizes);
    PD_TRY(move(&diagonal.rotation, a, &filters));
    PD_TRY(score(a, &packing, axes));
    for (int step = 0; step < SHEARS; step++) {
        fill_shear(a, &packing, axes, &room);
        PD_TRY(move(&room, a, &filters));
    }
    PD_TRY(score(a, &packing, axes));
    return pd_core_expand(&smaller, &filters, &axes->filters);
}
