// Runs the starts of a contrast and keeps the best.
#include "decomp/contrast/ascent.h"
#include "decomp/solvers/restarts.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>
#include <string.h>

enum {
    DEFAULT_ITERATIONS = 5000,
    FIXED_POINT_ITERATIONS = 1000 // past these it is cycling
};

static const double DEFAULT_TOLERANCE = 1e-7, FIXED_POINT_TOLERANCE = 1e-4;
static const double COARSEST_RESOLUTION = 0.01; // float32 passes are skipped above it

// Far from an optimum, fixed-point steps gain more than quasi-Newton ones.
static const pd_goal OPENING = {.tolerance = 0.1, .most_iterations = 12};

static polyad_status climb(pd_ascent *ascent, bool opens, pd_monitor *monitor,
                           const polyad_tensor *w, double *value) {
    const pd_contrast_kind kind = ascent->contrast->kind;
    const pd_goal goal = {.tolerance = ascent->tolerance, .most_iterations = INT64_MAX};
    if (kind == PD_FIXED_POINT)
        return pd_fixed_point(ascent, goal, monitor, w);
    if (opens)
        PD_TRY(pd_fixed_point(ascent, OPENING, monitor, w));
    const pd_criterion criterion = kind == PD_LIKELIHOOD || kind == PD_ORTHOGONAL_LIKELIHOOD
                                       ? pd_likelihood_criterion(ascent)
                                       : pd_cumulant_criterion(ascent);
    PD_TRY(pd_quasi_newton(&criterion, goal, monitor, w, value));
    const bool fell_short =
        monitor->convergence.stop == POLYAD_STALLED ||
        (monitor->convergence.stop == POLYAD_CONVERGED && pd_ascent_needs_precision(ascent, 0));
    if (!ascent->is_rough || !fell_short)
        return POLYAD_OK;
    ascent->is_rough = false;
    return pd_quasi_newton(&criterion, goal, monitor, w, value);
}

// Scales the rows to unit norm, and takes their kurtoses and the fixed point's criterion.
static polyad_status describe(const pd_ascent *ascent, pd_contrast_optimum *found) {
    const pd_contrast *contrast = ascent->contrast;
    const polyad_tensor rows = pd_transposed(&found->w);
    pd_normalize_columns(&rows, found->scales);
    pd_score_means means = ascent->means;
    means.products.data = means.squares.data = NULL;
    pd_sample_view view;
    PD_TRY(pd_ascent_view(ascent, &found->w, &view));
    PD_TRY(pd_gradient_pass(&view, contrast->kind == PD_FIXED_POINT ? contrast->score : PD_CUBE,
                            NULL, &means));
    for (int64_t i = 0; i < rows.extent[0]; i++) {
        found->scales[i] *= ascent->signs[i];
        found->kurtoses[i] =
            means.of_channel[PD_FOURTH][i] - 3 * pow(means.of_channel[PD_SECOND][i], 2);
        if (contrast->kind == PD_FIXED_POINT)
            found->criterion +=
                fabs(means.of_channel[PD_CONTRAST][i] - pd_gaussian_contrast(contrast->score));
    }
    return POLYAD_OK;
}

static polyad_status run_start(pd_ascent *ascent, const polyad_diagonalize_options *options,
                               int64_t start, pd_contrast_optimum *found) {
    const pd_contrast *contrast = ascent->contrast;
    const bool is_fixed_point = contrast->kind == PD_FIXED_POINT;
    const double usual = is_fixed_point ? FIXED_POINT_TOLERANCE : DEFAULT_TOLERANCE;
    pd_monitor monitor;
    PD_TRY(pd_monitor_start(&options->control, fmax(usual, pd_resolution(contrast, false)),
                            is_fixed_point ? FIXED_POINT_ITERATIONS : DEFAULT_ITERATIONS,
                            &monitor));
    ascent->tolerance = monitor.control.tolerance;
    ascent->is_rough = pd_resolution(contrast, true) < COARSEST_RESOLUTION;
    // The default start is random, as the identity is a saddle of symmetric mixtures. It is drawn
    // over the channels, since rounding can turn the whitened axes.
    const bool is_given = start == 0 && options->start;
    if (is_given) {
        pd_copy(options->start, &found->w);
    } else {
        pd_random_normal(pd_random_stream(options->seed, (uint64_t)start), &ascent->projection);
        PD_TRY(pd_matmul_adjoint(&ascent->projection, contrast->whitened->projection, &found->w));
        PD_TRY(pd_orthonormalize(&found->w, &found->w));
    }
    found->criterion = 0;
    PD_TRY(climb(ascent, !is_given, &monitor, &found->w, &found->criterion));
    found->convergence = monitor.convergence;
    return describe(ascent, found);
}

polyad_status pd_maximize_contrast(const pd_contrast *contrast,
                                   const polyad_diagonalize_options *options,
                                   pd_contrast_optimum *best) {
    const int64_t n = best->w.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    pd_contrast_optimum trial = {.w = pd_scope_matrix(&scope, POLYAD_F64, n, n),
                                 .kurtoses = pd_scope_array(&scope, n, sizeof(double)),
                                 .scales = pd_scope_array(&scope, n, sizeof(double))};
    pd_ascent ascent;
    PD_TRY(pd_ascent_new(&scope, contrast, &ascent));
    pd_restarts restarts = {0};
    for (int64_t start = 0;
         start < pd_max(options->starts, 1) && pd_restarts_continue(&restarts, -INFINITY);
         start++) {
        PD_TRY(run_start(&ascent, options, start, &trial));
        const double slack = fmax(1e-8, ascent.tolerance / 10) * fabs(restarts.loss);
        if (pd_restarts_record(&restarts, -trial.criterion, slack, trial.convergence)) {
            pd_copy(&trial.w, &best->w);
            memcpy(best->kurtoses, trial.kurtoses, (size_t)n * sizeof(double));
            memcpy(best->scales, trial.scales, (size_t)n * sizeof(double));
        }
    }
    best->criterion = -restarts.loss;
    best->starts_at_best = restarts.starts_at_best;
    best->convergence = restarts.convergence;
    return POLYAD_OK;
}
