// Maximum likelihood with each source's density fitted to it: the invertible W, with outputs y of
// unit variance, and the spline densities p_i that maximize
//
//     log |det W| + sum_i E log p_i(y_i).
//
// With the scores g = -p' / p, P = E[g y'] and R = E[y y'], its relative gradient is
// 1 - P - (1 - diag P) R. Quasi-Newton steps in W take turns with refitting the densities.
#include "ica/density/densities.h"
#include "ica/density/near_channels.h"
#include "ica/density/start.h"
#include "ica/methods/method.h"
#include "ica/screening/screening.h"
#include "ica/separation/contrast.h"

#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <math.h>

enum {
    ADAPTING_FITS = 12, // the first fits of the densities also choose how flexible they are
    OLDEST_DENSITIES = 12,
    MOST_FITS = 16,
    MORE_FITS_PER_OUTPUT = 4,
    STEPS_TO_SHOW_BURSTS = 25
};

static const double MUCH_CLOSER = 0.03;
// A sparse source that leaks into another raises their weight, which would fake convergence.
static const double MOST_WEIGHT = 4;

typedef struct {
    pd_outputs *outputs;
    pd_densities densities;
    polyad_tensor weights; // E[g_i^2 y_j^2] / E g_i^2, as of the latest fit of the densities
    int64_t fits;
    int64_t age;            // of the densities, in steps
    double fitted_residual; // when they were fitted
} likelihood;

static polyad_status fit_densities(likelihood *model, const polyad_tensor *w) {
    pd_sample_view view;
    PD_TRY(pd_outputs_view(model->outputs, w, &view));
    model->age = 0;
    return pd_densities_fit(&view, model->fits++ < ADAPTING_FITS, &model->densities);
}

// The value is measured from that of white Gaussian outputs.
static polyad_status evaluate(void *context, pd_point *point) {
    const likelihood *model = context;
    const pd_outputs *outputs = model->outputs;
    const polyad_tensor *r = &outputs->covariance;
    const int64_t n = point->w.extent[0];
    const polyad_tensor rows = pd_transposed(&point->w);
    pd_score_means means = outputs->means;
    pd_sample_view view;
    means.splines = model->densities.splines;
    means.squares.data = model->age == 0 ? model->weights.data : NULL;
    pd_normalize_columns(&rows, outputs->coupled.data);
    PD_TRY(pd_outputs_view(outputs, &point->w, &view));
    PD_TRY(pd_gradient_pass(&view, PD_SPLINE, NULL, &means));
    PD_TRY(pd_matmul_adjoint(&point->w, &point->w, r));
    pd_copy(r, &outputs->spare);
    const bool is_invertible = pd_cholesky(&outputs->spare);
    point->value = is_invertible ? 0 : -INFINITY;

    point->noise = 8 * pd_outputs_noise(outputs) * sqrt((double)n);
    for (int64_t i = 0; i < n; i++) {
        const double *p = pd_at(&means.products, i, 0);
        const double squared_score = fmax(means.of_channel[PD_SQUARED_SCORE][i], 1e-30);
        const double slope = fmax(means.of_channel[PD_SLOPE][i] + 1 - p[i], 0.5);
        double *weights = pd_at(&model->weights, i, 0);
        if (model->age == 0)
            pd_real_combine(n, 1 / squared_score, weights, 0, weights, weights);
        if (is_invertible)
            point->value += log(*pd_at(&outputs->spare, i, i)) + PD_GAUSSIAN_ENTROPY -
                            means.of_channel[PD_CONTRAST][i];
        for (int64_t j = 0; j < n; j++) {
            *pd_at(&point->gradient, i, j) = i == j ? 0 : -p[j] - (1 - p[i]) * *pd_at(r, i, j);
            *pd_at(&point->curvature, i, j) = slope * fmin(weights[j], MOST_WEIGHT);
        }
    }
    return POLYAD_OK;
}

// The densities follow whenever W has come much closer, or has moved for a while, and before the
// end.
static polyad_status revise(const pd_criterion *criterion, double residual, pd_point *point,
                            bool *is_redefined) {
    (void)is_redefined; // they change too little to spoil the remembered steps
    likelihood *model = criterion->context;
    PD_TRY(pd_outputs_refine(model->outputs, criterion, residual, point));

    model->fitted_residual = model->age == 0 ? residual : model->fitted_residual;
    const bool is_due =
        residual <= fmax(model->outputs->tolerance, MUCH_CLOSER * model->fitted_residual) ||
        model->age >= pd_min(2 * model->fits, OLDEST_DENSITIES);
    // A sample that keeps changing its bin could make the two take turns for ever.
    const bool is_settled = model->fits > MOST_FITS + MORE_FITS_PER_OUTPUT * point->w.extent[0];
    if (model->age > 0 && is_due && !is_settled) {
        PD_TRY(fit_densities(model, &point->w));
        PD_TRY(evaluate(model, point));
        model->fitted_residual = residual;
    }
    model->age++;
    return POLYAD_OK;
}

static polyad_status climb(pd_contrast_run *run) {
    const int64_t n = run->w.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    likelihood model = {.outputs = &run->outputs,
                        .densities = pd_densities_new(&scope, n),
                        .weights = pd_scope_matrix(&scope, POLYAD_F64, n, n)};
    PD_TRY(scope.status);
    run->outputs.may_end_rough = true;
    PD_TRY(fit_densities(&model, &run->w));
    return pd_finish_quasi_newton(run, &(pd_criterion){.geometry = &PD_INVERTIBLE,
                                                       .evaluate = evaluate,
                                                       .context = &model,
                                                       .revise = revise});
}

static polyad_status maximize(pd_contrast_run *run) {
    if (run->is_warm)
        return climb(run);
    PD_TRY(pd_start_for_densities(run));
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor start = pd_scope_copy(&scope, POLYAD_F64, &run->w);
    const polyad_convergence opening = run->monitor.convergence;
    PD_TRY(scope.status);

    // Under bursts the rest of the samples are a needle, on which the search takes very long.
    int64_t *limit = &run->monitor.control.max_iterations;
    const bool may_end_early = run->problem->is_unfinished &&
                               pd_may_hold_bursts(run->w.extent[0], run->kurtoses) &&
                               opening.iterations + STEPS_TO_SHOW_BURSTS < *limit;
    if (may_end_early)
        *limit = opening.iterations + STEPS_TO_SHOW_BURSTS;
    else if (run->is_first)
        PD_TRY(pd_lean_to_channels(run));
    PD_TRY(climb(run));
    if (may_end_early && run->monitor.convergence.stop == POLYAD_LIMIT)
        *run->problem->is_unfinished = true;
    return pd_return_if_astray(run, &start, opening);
}

static polyad_status separate(const pd_ica_problem *problem, const pd_separation *separation) {
    return pd_separate_by_contrast(problem, PD_LOG_COSH, maximize, separation);
}

const pd_ica_method PD_ADAPTIVE = {
    .info = {.name = "adaptive",
             .summary = "maximum likelihood with each source's density fitted to it",
             .most_components = PD_MOST_SAMPLED_COMPONENTS,
             .tolerance = 1e-4,
             .max_iterations = PD_ICA_ITERATIONS},
    .is_oblique = true,
    .limit = pd_contrast_limit,
    .separate = separate,
    .equation = &PD_FITTED_DENSITY_EQUATION,
};
