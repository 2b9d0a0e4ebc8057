#include "ica/separation/complex_contrast.h"

#include "decomp/solvers/restarts.h"
#include "ica/separation/contrast.h"
#include "ica/separation/fixed_point.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/real_form.h"

#include <math.h>

// They use the cube whatever the score: the kurtosis has no false optimum, circular or not.
static const pd_goal INITIAL_STEPS = {.tolerance = 0.1, .most_iterations = 20};

pd_component_limit pd_sampled_limit(const polyad_ica_options *options, polyad_type type,
                                    int64_t components) {
    if (!pd_is_complex(type))
        return pd_contrast_limit(options, type, components);
    return (pd_component_limit){.most = PD_MOST_SAMPLED_COMPLEX_COMPONENTS,
                                .bytes = 1500 * pow((double)components, 2),
                                .condition = " of complex samples"};
}

polyad_status pd_complex_run_quasi_newton(pd_complex_run *run, pd_criterion criterion) {
    const int64_t parts = 2 * run->w.extent[0];
    const pd_goal goal = {.tolerance = run->monitor.control.tolerance,
                          .most_iterations = INT64_MAX};
    PD_AUTO(polyad_tensor) real = {0};
    PD_TRY(pd_tensor_new(POLYAD_F64, 2, (int64_t[]){parts, parts}, &real));
    pd_real_form(&run->w, &real);
    PD_TRY(pd_quasi_newton(&criterion, goal, &run->monitor, &real, &run->value));
    pd_complex_form(&real, &run->w);
    return POLYAD_OK;
}

// A random start is drawn over the channels, since rounding can turn the whitened axes.
static polyad_status begin_run(int64_t start, pd_complex_run *run) {
    const pd_ica_problem *problem = run->problem;
    const pd_complex_outputs *outputs = &run->outputs;
    PD_TRY(pd_monitor_start(&problem->options->control,
                            fmax(problem->method->tolerance, 10 * outputs->noise),
                            problem->method->max_iterations, &run->monitor));
    if (start == 0 && problem->start) {
        pd_copy(problem->start, &run->w);
        return POLYAD_OK;
    }
    pd_random_normal(pd_random_stream(problem->options->seed, (uint64_t)start),
                     &outputs->projection);
    PD_TRY(pd_matmul_adjoint(&outputs->projection, outputs->whitener, &run->w));
    PD_TRY(pd_orthonormalize(&run->w, &run->w));
    return pd_complex_fixed_point(outputs, PD_CUBE, INITIAL_STEPS, &run->monitor, &run->w);
}

polyad_status pd_separate_by_complex_contrast(const pd_ica_problem *problem,
                                              pd_complex_maximizer *maximize,
                                              const pd_separation *separation) {
    const int64_t n = separation->w.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    pd_complex_run run = {.problem = problem, .w = pd_scope_matrix(&scope, POLYAD_C128, n, n)};
    pd_complex_outputs *outputs = &run.outputs;
    PD_TRY(pd_complex_outputs_start(&scope, &problem->whitened, outputs));
    pd_scale_mode(outputs->whitener, 1, problem->whitening->spectrum.deviation,
                  &outputs->projection);
    outputs->noise = DBL_EPSILON * fmax(1, pd_norm(&outputs->projection) / sqrt((double)n));
    pd_restarts restarts = {0};
    for (int64_t start = 0;
         start < pd_max(problem->options->starts, 1) && pd_restarts_continue(&restarts, -INFINITY);
         start++) {
        PD_TRY(begin_run(start, &run));
        PD_TRY(maximize(&run));
        const double slack = fmax(1e-8, run.monitor.control.tolerance / 10) * fabs(restarts.loss);
        if (pd_restarts_record(&restarts, -run.value, slack, run.monitor.convergence))
            pd_copy(&run.w, &separation->w);
    }
    PD_TRY(pd_complex_outputs_measure(outputs, PD_CUBE, &separation->w));
    for (int64_t i = 0; i < n; i++)
        separation->cumulants[i] = creal(pd_entry(&outputs->excess, i, i));
    separation->report->criterion = -restarts.loss;
    separation->report->diagonality = NAN;
    separation->report->starts_at_best = restarts.starts_at_best;
    separation->report->convergence = restarts.convergence;
    return POLYAD_OK;
}
