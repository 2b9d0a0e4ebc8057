#include "decomp/eigen/newton.h"

#include "decomp/canonical.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>
#include <string.h>

enum {
    MOST_HALVINGS = 20
};

static const double LONGEST_STEP = 0.6;
static const double FLAT = 1e-6;  // a curvature that cannot be told from 0 at a multiple root
static const double RADIAL = 1e3; // above any curvature, so that it sorts first

typedef struct {
    pd_contractor contractor;
    int order;
    int64_t n;
    polyad_tensor packed, matrix; // A x^(N-2); then the Hessian's eigenvectors, in rows
    double *gradient, *curvatures, *step, *origin;
} workspace;

// Leaves A x^(N-2) in the matrix, and the gradient across x.
static polyad_status evaluate(const workspace *work, pd_eigenpair *pair) {
    const int64_t n = work->n;
    const polyad_tensor x = polyad_matrix_view(POLYAD_F64, pair->vector, n, 1);
    PD_TRY(pd_contractor_run(&work->contractor, &x, &work->packed));
    const double *entry = work->packed.data;
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = i; j < n; j++)
            *pd_at(&work->matrix, i, j) = *pd_at(&work->matrix, j, i) = *entry++;
        work->gradient[i] = pd_real_dot(n, pd_at(&work->matrix, i, 0), pair->vector);
    }
    pair->value = pd_real_dot(n, work->gradient, pair->vector);
    pd_real_combine(n, 1, work->gradient, -pair->value, pair->vector, work->gradient);
    pair->residual = sqrt(pd_real_dot(n, work->gradient, work->gradient));
    return POLYAD_OK;
}

// The Hessian across x is the projection of (N - 1) A x^(N-2) - value.
static polyad_status take_curvatures(const workspace *work, const pd_eigenpair *pair) {
    const double *x = pair->vector;
    const double *g = work->gradient;
    const double degree = work->order - 1;
    for (int64_t i = 0; i < work->n; i++) {
        for (int64_t j = 0; j < work->n; j++) {
            double *entry = pd_at(&work->matrix, i, j);
            *entry = degree * (*entry - g[i] * x[j] - x[i] * g[j]) - (i == j ? pair->value : 0) +
                     (RADIAL - (degree - 1) * pair->value) * x[i] * x[j];
        }
    }
    const polyad_tensor vectors = pd_transposed(&work->matrix);
    return pd_eigh(&work->matrix, work->curvatures, &vectors);
}

// Taking each curvature's magnitude turns Newton's step uphill or downhill.
static void choose_step(const workspace *work, pd_heading heading, double residual) {
    memset(work->step, 0, (size_t)work->n * sizeof *work->step);
    for (int64_t i = 1; i < work->n; i++) {
        const double *axis = pd_at(&work->matrix, i, 0);
        const double size = fmax(fabs(work->curvatures[i]), fmax(residual, 1e-12));
        const double sign =
            heading == PD_CLIMB || (heading == PD_ANY_PAIR && work->curvatures[i] < 0) ? 1 : -1;
        pd_real_combine(work->n, 1, work->step,
                        sign * pd_real_dot(work->n, axis, work->gradient) / size, axis, work->step);
    }
}

static polyad_status advance(const workspace *work, pd_heading heading, pd_eigenpair *pair) {
    const int64_t n = work->n;
    const double before = pair->value;
    memcpy(work->origin, pair->vector, (size_t)n * sizeof *work->origin);
    double length = fmin(1, LONGEST_STEP / sqrt(pd_real_dot(n, work->step, work->step)));
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        pd_real_combine(n, 1, work->origin, ldexp(length, -halvings), work->step, pair->vector);
        pd_real_combine(n, 1 / sqrt(pd_real_dot(n, pair->vector, pair->vector)), pair->vector, 0,
                        pair->vector, pair->vector);
        PD_TRY(evaluate(work, pair));
        if (heading == PD_ANY_PAIR ||
            (heading == PD_CLIMB ? pair->value - before : before - pair->value) > -1e-14)
            break;
    }
    return POLYAD_OK;
}

static void classify(const workspace *work, pd_eigenpair *pair) {
    const int64_t n = work->n;
    const polyad_tensor x = pd_vector_view(POLYAD_F64, pair->vector, n);
    const bool is_odd = work->order % 2;
    const double sign = is_odd && fabs(pair->value) > 1e-12 ? copysign(1, pair->value)
                                                            : creal(pd_canonical_phase(&x));
    pd_scale(sign, &x, &x);
    pair->value *= is_odd ? sign : 1;
    bool rises = false;
    bool falls = false;
    bool is_flat = false;
    for (int64_t i = 1; i < n; i++) {
        const double curvature = work->curvatures[i] * (is_odd ? sign : 1);
        rises |= curvature > 0;
        falls |= curvature < 0;
        is_flat |= fabs(curvature) < FLAT;
    }
    pair->kind = is_flat  ? POLYAD_DEGENERATE
                 : !rises ? POLYAD_MAXIMUM
                 : falls  ? POLYAD_SADDLE
                          : POLYAD_MINIMUM;
}

polyad_status pd_find_eigenpair(const pd_contractor *shared, int64_t dimension, pd_heading heading,
                                const polyad_control *control, pd_eigenpair *pair) {
    PD_AUTO(pd_scope) scope = {0};
    workspace work = {.contractor = {.roots = shared->roots, .unfolding = shared->unfolding},
                      .order = shared->powers.order + 2,
                      .n = dimension,
                      .packed = pd_scope_matrix(&scope, POLYAD_F64, shared->unfolding.extent[0], 1),
                      .matrix = pd_scope_matrix(&scope, POLYAD_F64, dimension, dimension),
                      .gradient = pd_scope_array(&scope, 4 * dimension, sizeof(double))};
    pd_powers_new(&scope, POLYAD_F64, shared->powers.order, dimension, 1, &work.contractor.powers);
    PD_TRY(scope.status);
    work.curvatures = work.gradient + dimension;
    work.step = work.curvatures + dimension;
    work.origin = work.step + dimension;
    PD_TRY(evaluate(&work, pair));
    PD_TRY(take_curvatures(&work, pair));
    for (int64_t step = 0; step < control->max_iterations && pair->residual > control->tolerance;
         step++) {
        choose_step(&work, heading, pair->residual);
        PD_TRY(advance(&work, heading, pair));
        PD_TRY(take_curvatures(&work, pair));
    }
    classify(&work, pair);
    return POLYAD_OK;
}
