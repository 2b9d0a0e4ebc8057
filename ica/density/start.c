// Fixed-point steps on Blaschke and Wiskott's contrast, the sum of k3^2 / 12 + k4^2 / 48, see
// skewed and symmetric sources alike. Where two outputs have hardly any kurtosis, log cosh is tried
// as well.
#include "ica/density/start.h"

#include "ica/density/densities.h"

#include "ica/density/shapes.h"
#include "ica/separation/fixed_point.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    STEPS = 30
}; // and one more for each output

static const double NEAR = 0.995; // a correlation
static const double CLEARLY_LOWER = 0.93;

// Row i of the gradient is  k3_i E[y_i^2 y'] / 2 + k4_i (E[y_i^3 y'] - 3 e_i') / 6.  Each is scaled
// by the root of its diagonal, or heavy tails would leave the other rows no say.
static polyad_status two_orders_map(const pd_outputs *outputs, const polyad_tensor *w) {
    const int64_t n = w->extent[0];
    pd_sample_view view;
    pd_score_means means = outputs->means;
    means.squares.data = NULL;
    means.quadratic = outputs->coupled;
    PD_TRY(pd_outputs_view(outputs, w, &view));
    PD_TRY(pd_gradient_pass(&view, PD_CUBE, NULL, &means));
    for (int64_t i = 0; i < n; i++) {
        const double *third = pd_at(&means.quadratic, i, 0);
        double *fourth = pd_at(&means.products, i, 0);
        fourth[i] -= 3;
        const double size = sqrt(third[i] * third[i] / 2 + fourth[i] * fourth[i] / 6) + 1e-12;
        pd_real_combine(n, third[i] / 2 / size, third, fourth[i] / 6 / size, fourth,
                        pd_at(&outputs->excess, i, 0));
    }
    return POLYAD_OK;
}

// As of the latest pass.
static int64_t count_without_kurtosis(const pd_outputs *outputs, int64_t n) {
    const double least = 0.25 + 5 * sqrt(24 / (double)outputs->whitened->expected_samples);
    int64_t count = 0;
    for (int64_t i = 0; i < n; i++)
        count += fabs(pd_kurtosis_of(outputs, i)) < least;
    return count;
}

static polyad_status take_negentropy(const pd_contrast_run *run, double *sum) {
    PD_AUTO(pd_scope) scope = {0};
    pd_densities densities = pd_densities_new(&scope, run->w.extent[0]);
    pd_sample_view view;
    PD_TRY(scope.status);
    PD_TRY(pd_outputs_view(&run->outputs, &run->w, &view));
    PD_TRY(pd_densities_fit(&view, true, &densities));
    for (int64_t i = 0; i < densities.count; i++)
        *sum += densities.each[i].negentropy;
    return POLYAD_OK;
}

static polyad_status leave_false_optima(pd_contrast_run *run) {
    const int64_t n = run->w.extent[0];
    // With few outputs, all steps can be small by chance beside a saddle.
    const pd_goal goal = {.tolerance = fmin(1e-4 * (double)(n * n), 0.1),
                          .most_iterations = STEPS + n};
    PD_TRY(pd_fixed_point_of(two_orders_map, &run->outputs, goal, &run->monitor, &run->w));
    if (count_without_kurtosis(&run->outputs, n) < 2)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor first = pd_scope_copy(&scope, POLYAD_F64, &run->w);
    const polyad_convergence ending = run->monitor.convergence;
    double before = 0;
    double after = 0;
    PD_TRY(scope.status);
    PD_TRY(take_negentropy(run, &before));
    PD_TRY(pd_fixed_point(&run->outputs, goal, &run->monitor, &run->w));
    PD_TRY(take_negentropy(run, &after));
    if (before > after) {
        pd_copy(&first, &run->w);
        if (!pd_monitor_was_interrupted(&run->monitor))
            pd_monitor_stop(&run->monitor, ending.stop, ending.residual);
    }
    return POLYAD_OK;
}

polyad_status pd_start_for_densities(pd_contrast_run *run) {
    PD_TRY(leave_false_optima(run));
    for (int64_t i = 0; i < run->w.extent[0]; i++)
        run->kurtoses[i] = pd_kurtosis_of(&run->outputs, i);
    return POLYAD_OK;
}

typedef struct {
    double cumulants, log_cosh;
} contrasts;

static polyad_status take_contrasts(const pd_outputs *outputs, const polyad_tensor *w,
                                    contrasts *sums) {
    PD_TRY(pd_measure_shapes(outputs, w));
    for (int64_t i = 0; i < w->extent[0]; i++) {
        sums->cumulants +=
            pow(pd_skewness_of(outputs, i), 2) / 2 + pow(pd_kurtosis_of(outputs, i), 2) / 6;
        sums->log_cosh += pd_log_cosh_contrast_of(outputs, i);
    }
    return POLYAD_OK;
}

polyad_status pd_return_if_astray(pd_contrast_run *run, const polyad_tensor *start,
                                  polyad_convergence opening) {
    const int64_t n = start->extent[0];
    bool has_moved = false;
    for (int64_t i = 0; i < n; i++)
        has_moved |= fabs(pd_real_dot(n, pd_at(start, i, 0), pd_at(&run->w, i, 0))) < NEAR;
    if (!has_moved || opening.stop != POLYAD_CONVERGED ||
        run->monitor.convergence.stop == POLYAD_CANCELLED)
        return POLYAD_OK;
    contrasts before = {0};
    contrasts after = {0};
    PD_TRY(take_contrasts(&run->outputs, start, &before));
    PD_TRY(take_contrasts(&run->outputs, &run->w, &after));
    const double chance =
        4 * sqrt(before.cumulants / (double)run->outputs.whitened->expected_samples);
    if (after.cumulants > fmin(CLEARLY_LOWER * before.cumulants, before.cumulants - chance) ||
        after.log_cosh > CLEARLY_LOWER * before.log_cosh)
        return POLYAD_OK;
    pd_copy(start, &run->w);
    pd_monitor_stop(&run->monitor, opening.stop, opening.residual);
    run->value = 0;
    PD_TRY(take_negentropy(run, &run->value));
    return pd_run_describe(run, PD_CUBE);
}
