#include "ica/separation/contrast.h"

#include "decomp/solvers/restarts.h"
#include "ica/separation/fixed_point.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>
#include <string.h>

static const double COARSEST_RESOLUTION = 0.01; // float32 passes are skipped above it

// Far from an optimum, fixed-point steps gain more than quasi-Newton ones.
static const pd_goal INITIAL_STEPS = {.tolerance = 0.1, .most_iterations = 12};

pd_component_limit pd_contrast_limit(const polyad_ica_options *options, polyad_type type,
                                     int64_t components) {
    (void)options, (void)type;
    return (pd_component_limit){.most = PD_MOST_SAMPLED_COMPONENTS,
                                .bytes = 500 * pow((double)components, 2)};
}

double pd_gaussian_contrast(pd_score score) {
    return score == PD_LOG_COSH ? 0.374567207491438 : score == PD_CUBE ? 0.75 : -M_SQRT1_2;
}

polyad_status pd_run_describe(pd_contrast_run *run, pd_score score) {
    const polyad_tensor rows = pd_transposed(&run->w);
    pd_normalize_columns(&rows, run->scales);
    pd_score_means means = run->outputs.means;
    means.products.data = means.squares.data = NULL;
    pd_sample_view view;
    PD_TRY(pd_outputs_view(&run->outputs, &run->w, &view));
    PD_TRY(pd_gradient_pass(&view, score, NULL, &means));
    for (int64_t i = 0; i < rows.extent[0]; i++)
        run->kurtoses[i] =
            means.of_channel[PD_FOURTH][i] - 3 * pow(means.of_channel[PD_SECOND][i], 2);
    return POLYAD_OK;
}

polyad_status pd_finish_quasi_newton(pd_contrast_run *run, const pd_criterion *criterion) {
    pd_outputs *outputs = &run->outputs;
    const pd_goal goal = {.tolerance = outputs->tolerance, .most_iterations = INT64_MAX};

    PD_TRY(pd_quasi_newton(criterion, goal, &run->monitor, &run->w, &run->value));
    const polyad_stop stop = run->monitor.convergence.stop;
    const bool fell_short = stop == POLYAD_STALLED ||
                            (stop == POLYAD_CONVERGED && pd_outputs_need_precision(outputs, 0));
    if (outputs->is_rough && fell_short) {
        outputs->is_rough = false;
        PD_TRY(pd_quasi_newton(criterion, goal, &run->monitor, &run->w, &run->value));
    }
    return pd_run_describe(run, PD_CUBE);
}

polyad_status pd_run_quasi_newton(pd_contrast_run *run, const pd_criterion *criterion) {
    if (!run->is_warm)
        PD_TRY(pd_fixed_point(&run->outputs, INITIAL_STEPS, &run->monitor, &run->w));
    return pd_finish_quasi_newton(run, criterion);
}

// The default start is random, as the identity is a saddle of symmetric mixtures. It is drawn over
// the channels, since rounding can turn the whitened axes.
static polyad_status begin_run(const pd_ica_problem *problem, int64_t start, pd_contrast_run *run) {
    pd_outputs *outputs = &run->outputs;
    PD_TRY(pd_monitor_start(&problem->options->control,
                            fmax(problem->method->tolerance, pd_outputs_resolution(outputs, false)),
                            problem->method->max_iterations, &run->monitor));
    outputs->tolerance = run->monitor.control.tolerance;
    outputs->is_rough = pd_outputs_resolution(outputs, true) < COARSEST_RESOLUTION;
    run->is_first = start == 0;
    run->is_warm = run->is_first && problem->start;
    if (run->is_warm) {
        pd_copy(problem->start, &run->w);
        return POLYAD_OK;
    }
    pd_random_normal(pd_random_stream(problem->options->seed, (uint64_t)start),
                     &outputs->projection);
    PD_TRY(pd_matmul_adjoint(&outputs->projection, problem->whitened.projection, &run->w));
    return pd_orthonormalize(&run->w, &run->w);
}

static polyad_status prepare_outputs(pd_scope *scope, const pd_ica_problem *problem, pd_score score,
                                     pd_outputs *outputs) {
    const pd_whitening *whitening = problem->whitening;
    const polyad_tensor *forward = &whitening->signal.forward;
    const int64_t n = forward->extent[0];
    *outputs = (pd_outputs){.whitened = &problem->whitened, .score = score};
    PD_TRY(pd_outputs_allocate(scope, outputs));
    pd_scale_mode(forward, 1, whitening->spectrum.deviation, &outputs->projection);
    outputs->amplification = fmax(1, pd_norm(&outputs->projection) / sqrt((double)n));
    if (!pd_corrects_noise(problem->options))
        return POLYAD_OK;
    const polyad_tensor root =
        pd_scope_matrix(scope, POLYAD_F64, n, whitening->full.backward.extent[1]);
    outputs->input_covariance = pd_scope_matrix(scope, POLYAD_F64, n, n);
    PD_TRY(scope->status);
    PD_TRY(pd_matmul(forward, &whitening->full.backward, &root));
    return pd_matmul_adjoint(&root, &root, &outputs->input_covariance);
}

polyad_status pd_separate_by_contrast(const pd_ica_problem *problem, pd_score score,
                                      pd_maximizer *maximize, const pd_separation *separation) {
    const int64_t n = separation->w.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    pd_contrast_run run = {.problem = problem,
                           .w = pd_scope_matrix(&scope, POLYAD_F64, n, n),
                           .kurtoses = pd_scope_array(&scope, n, sizeof(double)),
                           .scales = pd_scope_array(&scope, n, sizeof(double))};
    PD_TRY(prepare_outputs(&scope, problem, score, &run.outputs));
    pd_restarts restarts = {0};
    for (int64_t start = 0;
         start < pd_max(problem->options->starts, 1) && pd_restarts_continue(&restarts, -INFINITY);
         start++) {
        PD_TRY(begin_run(problem, start, &run));
        PD_TRY(maximize(&run));
        const double slack = fmax(1e-8, run.outputs.tolerance / 10) * fabs(restarts.loss);
        if (pd_restarts_record(&restarts, -run.value, slack, run.monitor.convergence)) {
            pd_copy(&run.w, &separation->w);
            memcpy(separation->cumulants, run.kurtoses, (size_t)n * sizeof(double));
            memcpy(separation->score_scales, run.scales, (size_t)n * sizeof(double));
        }
    }
    separation->report->criterion = -restarts.loss;
    separation->report->diagonality = NAN;
    separation->report->starts_at_best = restarts.starts_at_best;
    separation->report->convergence = restarts.convergence;
    return POLYAD_OK;
}
