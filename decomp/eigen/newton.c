// The pairs are the stationary points, on the unit sphere, of  A x^N / x' y,  y = x^[power].
#include "decomp/eigen/newton.h"

#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>
#include <string.h>

enum {
    MOST_HALVINGS = 20
};

static const double LONGEST_STEP = 0.6;

polyad_status pd_newton_new(pd_scope *scope, const pd_eigenproblem *problem,
                            const polyad_control *control, pd_newton *work) {
    const pd_form *form = &problem->form;
    const int64_t n = form->dimension;
    double *room = pd_scope_array(scope, n * (n + 4) + form->rows + form->monomials, sizeof *room);
    PD_TRY(scope->status);
    *work = (pd_newton){.problem = problem,
                        .control = control,
                        .n = n,
                        .gradient = room,
                        .curvatures = room + n,
                        .step = room + 2 * n,
                        .origin = room + 3 * n,
                        .matrix = polyad_matrix_view(POLYAD_F64, room + 4 * n, n, n),
                        .packed = room + n * (n + 4),
                        .monomials = room + n * (n + 4) + form->rows};
    return POLYAD_OK;
}

static double raised(double x, int power) {
    double result = 1;
    while (power-- > 0)
        result *= x;
    return result;
}

// Normalizes x. Leaves A x^(N-2) in the matrix, and A x^(N-1) - value y in the gradient.
static void evaluate(pd_newton *work, pd_eigenpair *pair) {
    const int64_t n = work->n;
    double *x = pair->vector;
    double *g = work->gradient;
    pd_real_combine(n, 1 / sqrt(pd_real_dot(n, x, x)), x, 0, x, x);
    pd_form_matrix(&work->problem->form, x, work->monomials, work->packed);
    const double *entry = work->packed;
    double xg = 0, xy = 0, yg = 0, yy = 0;
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = i; j < n; j++)
            *pd_at(&work->matrix, i, j) = *pd_at(&work->matrix, j, i) = *entry++;
        g[i] = pd_real_dot(n, pd_at(&work->matrix, i, 0), x);
        const double y = raised(x[i], work->problem->power);
        xg += x[i] * g[i], xy += x[i] * y, yg += y * g[i], yy += y * y;
    }
    // At odd orders the quotient for H-eigenpairs has poles. Near them least squares stand in.
    pair->value = xy * xy > 1e-4 * yy ? xg / xy : yg / yy;
    work->side = copysign(1, xy);
    for (int64_t i = 0; i < n; i++)
        g[i] -= pair->value * raised(x[i], work->problem->power);
    pair->residual = sqrt(pd_real_dot(n, g, g));
}

// The Hessian is (N - 1) A x^(N-2) - value dy/dx, across x. Along x it is given a curvature above
// all others, which sorts first.
static polyad_status take_curvatures(const pd_newton *work, const pd_eigenpair *pair) {
    const int64_t n = work->n;
    const int power = work->problem->power;
    const double *x = pair->vector;
    double *hessian = work->matrix.data;
    double *image = work->step;
    for (int64_t i = 0; i < n; i++) {
        double *row = hessian + i * n;
        pd_real_combine(n, work->problem->form.order - 1, row, 0, row, row);
        row[i] -= pair->value * power * raised(x[i], power - 1);
        image[i] = pd_real_dot(n, row, x);
    }
    const double radial =
        pd_real_dot(n, image, x) + 2 * sqrt(pd_real_dot(n * n, hessian, hessian)) + 1e-6;
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            hessian[i * n + j] += radial * x[i] * x[j] - image[i] * x[j] - x[i] * image[j];
    const polyad_tensor vectors = pd_transposed(&work->matrix);
    return pd_eigh(&work->matrix, work->curvatures, &vectors);
}

// Taking each curvature's magnitude turns Newton's step uphill or downhill.
static void choose_step(const pd_newton *work, pd_heading heading, double residual) {
    memset(work->step, 0, (size_t)work->n * sizeof *work->step);
    for (int64_t i = 1; i < work->n; i++) {
        const double *axis = pd_at(&work->matrix, i, 0);
        const double size = fmax(fabs(work->curvatures[i]), fmax(residual, 1e-13));
        const double sign = heading == PD_ANY_PAIR ? copysign(1, -work->curvatures[i])
                            : heading == PD_CLIMB  ? work->side
                                                   : -work->side;
        pd_real_combine(work->n, 1, work->step,
                        sign * pd_real_dot(work->n, axis, work->gradient) / size, axis, work->step);
    }
}

static void advance(pd_newton *work, pd_heading heading, pd_eigenpair *pair) {
    const int64_t n = work->n;
    const double before = pair->value;
    memcpy(work->origin, pair->vector, (size_t)n * sizeof *work->origin);
    const double length = fmin(1, LONGEST_STEP / sqrt(pd_real_dot(n, work->step, work->step)));
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        pd_real_combine(n, 1, work->origin, ldexp(length, -halvings), work->step, pair->vector);
        evaluate(work, pair);
        const double gain = heading == PD_CLIMB ? pair->value - before : before - pair->value;
        if (heading == PD_ANY_PAIR || gain > -1e-14 * (1 + fabs(before)))
            break;
    }
}

// A curvature counts as flat if it is too slight to prove the pair simple. At odd orders -x has the
// value and curvatures of x with their signs changed, unless the power is even too.
static void classify(const pd_newton *work, pd_eigenpair *pair) {
    const pd_eigenproblem *problem = work->problem;
    const bool is_turned = (problem->form.order + problem->power) % 2 == 0 && pair->value < 0;
    if (is_turned) {
        pd_real_combine(work->n, -1, pair->vector, 0, pair->vector, pair->vector);
        pair->value = -pair->value;
    }
    const double error = fmin(pair->residual, 1e-13) + problem->form.order * DBL_EPSILON;
    const double flat = sqrt(4 * pd_lipschitz_bound(problem, fabs(pair->value)) * error);
    pair->rises = pair->falls = pair->is_flat = false;
    for (int64_t i = 1; i < work->n; i++) {
        const double curvature = work->curvatures[i] * (is_turned ? -1 : work->side);
        pair->rises |= curvature > 0;
        pair->falls |= curvature < 0;
        pair->is_flat |= fabs(curvature) < flat && !pair->is_proven;
    }
}

polyad_status pd_find_eigenpair(pd_newton *work, pd_heading heading, pd_eigenpair *pair) {
    const polyad_control *control = work->control;
    evaluate(work, pair);
    PD_TRY(take_curvatures(work, pair));
    for (int64_t step = 0; step < control->max_iterations && pair->residual > control->tolerance;
         step++) {
        choose_step(work, heading, pair->residual);
        advance(work, heading, pair);
        PD_TRY(take_curvatures(work, pair));
    }
    classify(work, pair);
    return POLYAD_OK;
}
