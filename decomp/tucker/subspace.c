// The singular vectors of the unfolding's shorter side come from its Gram matrix, or where few are
// wanted of many, from a Krylov subspace. They give those of the longer side.
#include "decomp/tucker/subspace.h"

#include "decomp/canonical.h"

#include "decomp/tucker/krylov.h"
#include "decomp/tucker/rough.h"
#include "tensor/linalg/gram.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <math.h>

enum {
    FIRST_GUESS = 12, // of a rank that is to follow from an error
    USUAL_STEPS = 3,
    ROUGH_STEPS = 1,
    MOST_ROUGH_STEPS = 5
};

// A value's error is about the square of its residual over its gap to the values not followed.
static const double TOLERANCE = 3e-7, ROUGH_TOLERANCE = 0.03, NARROW_GAP = 0.01;

typedef struct {
    pd_unfolding m;
    pd_truncation truncation;
    pd_scope scope;
    polyad_tensor vectors; // of M's rows, in double precision
    double *values;
    int64_t rank; // 0 until it is found
} search;

static void search_free(search *found) {
    pd_scope_free(&found->scope);
}

static polyad_status make_room(search *found, int64_t count) {
    found->vectors =
        pd_scope_matrix(&found->scope, pd_double_type(found->m.x.type), found->m.rows, count);
    found->values = pd_scope_array(&found->scope, count, sizeof(double));
    return found->scope.status;
}

// `loss` is what lies outside all the vectors, and `uncertainty` how wrong each squared value may
// be.
static void truncate_values(search *found, double loss, double uncertainty) {
    found->rank = found->vectors.extent[1];
    while (found->truncation.allowed_loss > 0 && found->rank > 1 &&
           (loss += pow(found->values[found->rank - 1], 2) + uncertainty) <=
               found->truncation.allowed_loss)
        found->rank--;
    if (found->truncation.rank > 0)
        found->rank = pd_min(found->rank, found->truncation.rank);
}

static int64_t judged_of(const search *found, int64_t count) {
    return found->truncation.roughly ? pd_min(count, found->truncation.roughly) : count;
}

// It says whether the Gram matrix was accurate enough for what is kept.
static polyad_status from_gram(const polyad_tensor *gram, search *found, bool *is_accurate) {
    if (found->truncation.rank > 0 && found->truncation.allowed_loss == 0)
        found->vectors.extent[1] = pd_min(found->vectors.extent[1], found->truncation.rank);
    bool is_found = false;
    if (found->truncation.roughly)
        PD_TRY(pd_rough_eigenvectors(gram, found->truncation.roughly, found->values,
                                     &found->vectors, &is_found));
    if (!is_found)
        PD_TRY(pd_eigh(gram, found->values, &found->vectors));
    const double largest = found->values[0];
    for (int64_t i = 0; i < found->vectors.extent[1]; i++)
        found->values[i] = sqrt(fmax(found->values[i], 0));
    truncate_values(found, 0, 4 * pd_epsilon(gram->type) * largest);
    const double spread = pd_is_single(gram->type) ? 1e2 : PD_WIDEST_GRAM_SPREAD;
    *is_accurate = pow(found->values[judged_of(found, found->rank) - 1], 2) * spread *
                       (found->truncation.roughly ? spread : 1) >=
                   largest;
    return POLYAD_OK;
}

static polyad_status measure_gram(const void *context, const polyad_tensor *whitener,
                                  const polyad_tensor *gram) {
    return pd_unfolding_gram(context, whitener, gram);
}

static polyad_status search_gram(search *found) {
    const pd_unfolding *m = &found->m;
    PD_TRY(make_room(found, m->rows));
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor gram = pd_scope_matrix(&scope, m->x.type, m->rows, m->rows);
    const polyad_tensor root = pd_scope_matrix(&scope, found->vectors.type, m->rows, m->rows);
    PD_TRY(scope.status);
    bool is_accurate = false;
    PD_TRY(pd_unfolding_gram(m, NULL, &gram));
    PD_TRY(from_gram(&gram, found, &is_accurate));
    if (is_accurate)
        return POLYAD_OK;
    if (pd_is_single(m->x.type)) { // in double it resolves all that single precision holds
        PD_TRY(pd_unfolding_gram(m, NULL, &root));
        return from_gram(&root, found, &is_accurate);
    }
    found->vectors.extent[1] = m->rows;
    PD_TRY(pd_gram_root(&gram, measure_gram, m, &root));
    PD_TRY(pd_svd(&root, &found->vectors, found->values, NULL));
    truncate_values(found, 0, 0);
    return POLYAD_OK;
}

// In multiplications at a product's rate, which LAPACK is far from.
static double gram_cost(int64_t rows, int64_t columns) {
    return pow((double)rows, 2) * ((double)columns / 2 + 10 * (double)rows);
}

double pd_rough_subspace_cost(const polyad_tensor *x, int mode, int64_t rank) {
    const pd_unfolding m = pd_unfolding_of(x, mode);
    return fmin(gram_cost(m.rows, m.columns),
                (1 + ROUGH_STEPS) * pd_krylov_step_cost(&m, rank, true));
}

// It gives up before it has cost more than the Gram matrix would.
static polyad_status try_krylov(search *found, int64_t count, bool is_rough, bool *is_found) {
    const double steps = gram_cost(found->m.rows, found->m.columns) /
                         pd_krylov_step_cost(&found->m, count, is_rough);
    *is_found = false;
    if (steps < 1 + (is_rough ? ROUGH_STEPS : USUAL_STEPS))
        return POLYAD_OK;
    const pd_krylov_goal goal = {.judged = judged_of(found, count),
                                 .tolerance = is_rough ? ROUGH_TOLERANCE : TOLERANCE,
                                 .narrow_gap = is_rough ? 0 : NARROW_GAP,
                                 .most_steps = is_rough ? MOST_ROUGH_STEPS : (int64_t)steps,
                                 .is_rough = is_rough};
    PD_TRY(make_room(found, count));
    PD_TRY(pd_krylov_vectors(&found->m, goal, &found->vectors, found->values, is_found));
    *is_found |= is_rough;
    return POLYAD_OK;
}

// At least the squared norm of what lies outside the vectors.
static polyad_status measure_loss(const search *found, double norm, double *loss) {
    const polyad_type type = found->m.x.type;
    const double rounding = 64 * pd_epsilon(type) * norm * norm;
    *loss = norm * norm + rounding -
            pd_real_dot(found->vectors.extent[1], found->values, found->values);
    if (found->truncation.allowed_loss > 100 * rounding || *loss > 200 * rounding)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor vectors = pd_scope_copy(&scope, type, &found->vectors);
    PD_TRY(scope.status);
    PD_TRY(pd_unfolding_rest(&found->m, &vectors, loss));
    *loss *= *loss;
    return POLYAD_OK;
}

// More and more rough vectors are taken, until they leave no more than is allowed.
static polyad_status bound_rank(search *found, int64_t *bound) {
    double norm = 0;
    for (int64_t guess = FIRST_GUESS; guess < *bound; guess *= 3) {
        bool is_found = false;
        double loss = 0;
        PD_TRY(try_krylov(found, guess, true, &is_found));
        if (!is_found)
            break;
        norm = norm > 0 ? norm : pd_norm(&found->m.x);
        PD_TRY(measure_loss(found, norm, &loss));
        if (loss <= found->truncation.allowed_loss) {
            truncate_values(found, loss, 0);
            *bound = found->rank;
        }
    }
    return POLYAD_OK;
}

static polyad_status search_short_side(search *found) {
    const pd_truncation *truncation = &found->truncation;
    int64_t count = truncation->rank ? pd_min(truncation->rank, found->m.rows) : found->m.rows;
    bool is_found = false;
    if (truncation->allowed_loss > 0)
        PD_TRY(bound_rank(found, &count));
    PD_TRY(try_krylov(found, count, truncation->roughly > 0, &is_found));
    if (!is_found)
        return search_gram(found);
    double loss = 0;
    if (truncation->allowed_loss > 0)
        PD_TRY(measure_loss(found, pd_norm(&found->m.x), &loss));
    truncate_values(found, loss, 0);
    return POLYAD_OK;
}

// M' U has orthogonal columns, but for the rounding that the strong ones leave in the weak.
static polyad_status take_long_side(search *found) {
    const pd_unfolding *m = &found->m;
    const polyad_tensor vectors = pd_scope_copy(&found->scope, m->x.type, &found->vectors);
    const polyad_tensor images = pd_scope_matrix(&found->scope, m->x.type, m->columns, found->rank);
    PD_TRY(found->scope.status);
    PD_TRY(pd_unfolding_adjoint_times(m, &vectors, &images));
    found->vectors = images.type == found->vectors.type
                         ? images
                         : pd_scope_copy(&found->scope, found->vectors.type, &images);
    PD_TRY(found->scope.status);
    return pd_straighten_columns(&found->vectors);
}

polyad_status pd_leading_subspace(const polyad_tensor *x, int mode, pd_truncation truncation,
                                  polyad_tensor *vectors, polyad_tensor *values) {
    PD_AUTO(search) found = {.m = pd_unfolding_of(x, mode), .truncation = truncation};
    PD_TRY(search_short_side(&found));
    found.vectors.extent[1] = found.rank;
    if (found.m.is_adjoint)
        PD_TRY(take_long_side(&found));
    const polyad_tensor kept = pd_vector_view(POLYAD_F64, found.values, found.rank);
    polyad_tensor_free(vectors);
    polyad_tensor_free(values);
    PD_TRY(polyad_convert(&found.vectors, x->type, vectors));
    pd_fix_phases(vectors);
    return polyad_copy(&kept, values);
}
