// The columns of the flattening span the n-th outer powers of the terms' vectors. Each vector is
// found as a unit x whose power lies in that span, and then taken out of it.
#include "decomp/cp/symmetric.h"
#include "decomp/solvers/conjugate_gradients.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/matrix.h"

#include <math.h>
#include <string.h>

enum {
    MOST_STEPS = 300,
    MOST_STARTS = 30,
    NOISY_STARTS = 3
};

// The remaining flattening is basis core^-1 right', where the last columns have dropped out.
typedef struct {
    int half; // n
    int64_t dimension;
    polyad_tensor
        basis; // as tensors of order n: (distinct sets of n - 1 indices x one more) x rank
    polyad_tensor right, core;
    pd_powers powers;
    polyad_tensor slopes; // dimension x rank: the basis contracted with x in all modes but one
    polyad_tensor curvature;
    double *coordinates, *gradient, *step, *spare;
} subspace;

static polyad_tensor column_of(const double *entries, int64_t count) {
    return polyad_matrix_view(POLYAD_F64, (void *)entries, count, 1);
}

static polyad_status times_vector(const polyad_tensor *matrix, bool transposes,
                                  const double *vector, double *out) {
    const polyad_tensor used = transposes ? pd_transposed(matrix) : *matrix;
    const polyad_tensor from = column_of(vector, used.extent[1]);
    const polyad_tensor to = column_of(out, used.extent[0]);
    return pd_matmul(&used, &from, &to);
}

// The squared norm of the projection of x's power, with its coordinates and gradient.
static polyad_status project(const subspace *span, const double *x, double *share) {
    const polyad_tensor vector = column_of(x, span->dimension);
    const polyad_tensor *power = &span->powers.table[span->half - 1];
    const int64_t size = polyad_tensor_size(&span->slopes);
    const polyad_tensor basis =
        polyad_matrix_view(POLYAD_F64, span->basis.data, power->extent[0], size);
    pd_powers_fill(&span->powers, &vector);
    PD_TRY(times_vector(&basis, true, power->data, span->slopes.data));
    PD_TRY(times_vector(&span->slopes, true, x, span->coordinates));
    PD_TRY(times_vector(&span->slopes, false, span->coordinates, span->gradient));
    *share = pd_real_dot(span->slopes.extent[1], span->coordinates, span->coordinates);
    return POLYAD_OK;
}

static void step_to(int64_t dimension, double alpha, const double *x, const double *step,
                    double *out) {
    pd_real_combine(dimension, alpha, x, 1, step, out);
    const double norm = sqrt(pd_real_dot(dimension, out, out));
    pd_real_combine(dimension, norm > 0 ? 1 / norm : 0, out, norm == 0, x, out);
}

typedef struct {
    const subspace *span;
    const double *x;
} tangent;

// (1 - n S S') across x, with S the slopes.
static polyad_status apply_curvature(const void *context, const double *vector, double *image) {
    const tangent *at = context;
    const int64_t n = at->span->dimension;
    PD_TRY(times_vector(&at->span->curvature, false, vector, image));
    pd_real_combine(n, 1, vector, -at->span->half, image, image);
    pd_real_combine(n, 1, image, -pd_real_dot(n, image, at->x), at->x, image);
    return POLYAD_OK;
}

// A Gauss-Newton step for the part of the power outside the span.
static polyad_status newton_step(const subspace *span, const double *x, double share) {
    const int64_t n = span->dimension;
    double *gradient = span->spare;
    PD_TRY(pd_matmul_adjoint(&span->slopes, &span->slopes, &span->curvature));
    pd_real_combine(n, 1, span->gradient, -share, x, gradient);
    const double reduction = fmin(1e-2, fmax(pd_real_dot(n, gradient, gradient), 1e-8));
    const pd_linear_system system = {.size = n,
                                     .most_steps = n,
                                     .reduction = reduction,
                                     .apply = apply_curvature,
                                     .precondition = NULL,
                                     .context = &(tangent){.span = span, .x = x},
                                     .spare = gradient + n};
    return pd_conjugate_gradients(&system, gradient, span->step);
}

// Takes Gauss-Newton steps where they gain, and otherwise the shifted power step, which always
// does.
static polyad_status climb(const subspace *span, double *x, double *share) {
    const int64_t n = span->dimension;
    double *trial = span->spare + 3 * n;
    double *safe = trial + n;
    PD_TRY(project(span, x, share));
    for (int step = 0; step < MOST_STEPS; step++) {
        const double before = *share;
        const double shift =
            sqrt((span->half - 1.0) / span->half) *
            (before <= 2.0 / 3 ? 1 - before / 2 : sqrt(2 * before * fabs(1 - before)));
        step_to(n, shift, x, span->gradient, safe);
        PD_TRY(newton_step(span, x, before));
        const double length = sqrt(pd_real_dot(n, span->step, span->step));
        step_to(n, 1, x, span->step, trial);
        PD_TRY(project(span, trial, share));
        const bool gained = *share >= before - 1e-15;
        if (!gained)
            PD_TRY(project(span, safe, share));
        memcpy(x, gained ? trial : safe, (size_t)n * sizeof *x);
        if (length < 1e-8 || *share - before < 1e-9 * (1 - *share))
            break;
    }
    return POLYAD_OK;
}

// Reflects the columns of `matrix` so that `direction` becomes the last, and drops that.
static polyad_status drop_direction(polyad_tensor *matrix, double *direction, double *products) {
    const int64_t last = matrix->extent[1] - 1;
    const double norm = sqrt(pd_real_dot(last + 1, direction, direction));
    const double pivot = direction[last];
    direction[last] += copysign(norm, pivot);
    PD_TRY(times_vector(matrix, false, direction, products));
    const double factor = norm > 0 ? 1 / (norm * (norm + fabs(pivot))) : 0;
    direction[last] = pivot;
    for (int64_t i = 0; i < matrix->extent[0]; i++) // the rows close up as they go
        for (int64_t j = 0; j < last; j++)
            ((double *)matrix->data)[i * last + j] =
                *pd_at(matrix, i, j) - factor * products[i] * direction[j];
    *matrix = polyad_matrix_view(POLYAD_F64, matrix->data, matrix->extent[0], last);
    return POLYAD_OK;
}

static void transpose_in_place(polyad_tensor *matrix, double *spare) {
    const polyad_tensor transposed = pd_transposed(matrix);
    const polyad_tensor copy =
        polyad_matrix_view(POLYAD_F64, spare, transposed.extent[0], transposed.extent[1]);
    pd_copy(&transposed, &copy);
    *matrix = polyad_matrix_view(POLYAD_F64, matrix->data, copy.extent[0], copy.extent[1]);
    pd_copy(&copy, matrix);
}

// Subtracting x's term lowers the rank by one. The directions that leave the two spans are the
// core applied to x's coordinates in the other one.
static polyad_status deflate(subspace *span, const double *x) {
    const int64_t rank = span->core.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    double *right_coordinates = pd_scope_array(&scope, 3 * rank, sizeof(double));
    double *spare =
        pd_scope_array(&scope, pd_max(span->basis.extent[0], rank * rank), sizeof *spare);
    PD_TRY(scope.status);
    double *left_direction = right_coordinates + rank;
    double *right_direction = left_direction + rank;
    double share = 0;
    PD_TRY(project(span, x, &share));
    PD_TRY(times_vector(&span->right, true, span->powers.table[span->powers.order].data,
                        right_coordinates));
    PD_TRY(times_vector(&span->core, true, right_coordinates, left_direction));
    PD_TRY(times_vector(&span->core, false, span->coordinates, right_direction));
    PD_TRY(drop_direction(&span->basis, left_direction, spare));
    PD_TRY(drop_direction(&span->right, right_direction, spare));
    PD_TRY(drop_direction(&span->core, left_direction, spare));
    transpose_in_place(&span->core, spare);
    PD_TRY(drop_direction(&span->core, right_direction, spare));
    transpose_in_place(&span->core, spare);
    span->slopes = polyad_matrix_view(POLYAD_F64, span->slopes.data, span->dimension, rank - 1);
    return POLYAD_OK;
}

// The multiplicities go into the bases, so that plain powers can meet them.
static polyad_status lay_out(pd_scope *scope, const pd_flattening *flattening, int64_t rank,
                             subspace *span) {
    const int64_t n = flattening->dimension;
    const int half = flattening->order - flattening->order / 2;
    const int64_t sets = polyad_symmetric_size(half - 1, n);
    *span =
        (subspace){.half = half,
                   .dimension = n,
                   .basis = pd_scope_matrix(scope, POLYAD_F64, sets * n, rank),
                   .right = pd_scope_matrix(scope, POLYAD_F64, flattening->right.extent[0], rank),
                   .core = pd_scope_matrix(scope, POLYAD_F64, rank, rank)};
    pd_powers_new(scope, POLYAD_F64, flattening->order / 2, n, 1, &span->powers);
    const pd_packing packing = pd_packing_new(scope, half, n);
    const double *roots = pd_root_multiplicities(scope, half, n);
    const double *right_roots = pd_root_multiplicities(scope, flattening->order / 2, n);
    int64_t *positions = pd_scope_array(scope, n, sizeof *positions);
    span->slopes = pd_scope_matrix(scope, POLYAD_F64, n, rank);
    span->curvature = pd_scope_matrix(scope, POLYAD_F64, n, n);
    span->coordinates = pd_scope_array(scope, rank, sizeof(double));
    span->gradient = pd_scope_array(scope, n, sizeof(double));
    span->step = pd_scope_array(scope, n, sizeof(double));
    span->spare = pd_scope_array(scope, 5 * n, sizeof(double));
    PD_TRY(scope->status);
    int64_t multiset[POLYAD_MAX_ORDER] = {0};
    for (int64_t set = 0; set < sets; set++, pd_multiset_next(half - 1, n, multiset)) {
        pd_packing_insertions(&packing, half, multiset, 0, positions);
        for (int64_t i = 0; i < n; i++) {
            const double *from = pd_at(&flattening->left, positions[i], 0);
            pd_real_combine(rank,
                            pd_multiset_multiplicity(half - 1, multiset) / roots[positions[i]],
                            from, 0, from, pd_at(&span->basis, set * n + i, 0));
        }
    }
    const polyad_tensor right = pd_range(&flattening->right, 1, 0, rank);
    pd_scale_mode(&right, 0, right_roots, &span->right);
    pd_fill(0, &span->core);
    for (int64_t r = 0; r < rank; r++)
        *pd_at(&span->core, r, r) = 1 / flattening->values[r];
    return POLYAD_OK;
}

polyad_status pd_subspace_power_method(const pd_flattening *flattening, uint64_t seed,
                                       const polyad_tensor *vectors) {
    const int64_t n = flattening->dimension;
    const int64_t rank = vectors->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    subspace span;
    const polyad_tensor x = pd_scope_matrix(&scope, POLYAD_F64, n, 1);
    const polyad_tensor best = pd_scope_matrix(&scope, POLYAD_F64, n, 1);
    PD_TRY(lay_out(&scope, flattening, rank, &span));
    // A false maximum is rare, but would spoil all later terms. Noise explains this much shortfall.
    const double noise = rank < flattening->count
                             ? pow(flattening->values[rank] / flattening->values[rank - 1], 2)
                             : 0;
    double shortfall = fmin(fmax(noise, 1e-9), 0.01);
    for (int64_t r = 0; r < rank; r++) {
        double highest = -1;
        for (int start = 0;
             highest < 1 - shortfall && start < (shortfall < 1e-6 ? MOST_STARTS : NOISY_STARTS);
             start++) {
            double share = 0;
            PD_TRY(pd_check_interruption());
            pd_random_normal(pd_random_stream(seed, (uint64_t)(r * MOST_STARTS + start)), &x);
            pd_normalize_columns(&x, &share);
            PD_TRY(climb(&span, x.data, &share));
            if (share > highest)
                pd_copy(&x, &best);
            highest = fmax(highest, share);
        }
        shortfall = fmax(shortfall, fmin(2 * (1 - highest), 0.01));
        const polyad_tensor column = pd_range(vectors, 1, r, 1);
        pd_copy(&best, &column);
        PD_TRY(deflate(&span, best.data));
    }
    return POLYAD_OK;
}
