// The variance of an estimating equation says how sharp an optimum is, not whether it fits noise.
// So alternate blocks of the samples are fitted apart, from starts of their own. A component's
// stability is the least correlation, on all samples, among itself and its two versions.
#include "ica/trust/stability.h"

#include "decomp/assignment.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/moments.h"

#include <math.h>

enum {
    BLOCKS = 32,
    MOST_FROM_NOWHERE = 32,
    FEWEST_ITERATIONS = 100
};

static const double TOLERANCE = 1e-3; // finer steps do not show in a correlation

static polyad_ica_options options_for_half(const polyad_ica *model, int half) {
    const polyad_ica_report *report = &model->report;
    polyad_ica_options options = report->options ? *report->options : (polyad_ica_options){0};
    options.method = report->method;
    options.cumulant_order = report->cumulant_order;
    options.score = report->score;
    options.components = model->unmixing.extent[0];
    options.variance_share = 0;
    options.count_by_mdl = false;
    options.start = NULL;
    options.units = model->units ? (const char *const *)model->units : options.units;
    options.seed = 0x68616c66 + (uint64_t)half;
    options.control = (polyad_control){
        .tolerance = fmax(options.control.tolerance, TOLERANCE),
        .max_iterations = pd_max(2 * report->convergence.iterations, FEWEST_ITERATIONS)};
    return options;
}

// With many components, half of the samples may not lead a search from nowhere to sources that they
// determine well. It then starts from the model, turned at random until each output is only half
// its own.
static polyad_status choose_start(pd_scope *scope, const polyad_ica *model, polyad_tensor *start,
                                  polyad_ica_options *options) {
    const int64_t n = model->unmixing.extent[0];
    const bool searches_samples =
        isnan(model->report.diagonality) &&
        !(polyad_ica_method_describe(options->method)->accepts & POLYAD_ACCEPTS_MORE_COMPONENTS);
    if (n <= MOST_FROM_NOWHERE || !searches_samples)
        return POLYAD_OK;
    const polyad_tensor turn = pd_scope_matrix(scope, model->unmixing.type, n, n);
    *start = pd_scope_matrix(scope, turn.type, n, model->unmixing.extent[1]);
    PD_TRY(scope->status);
    pd_random_normal(pd_random_stream(options->seed, 0), &turn);
    for (int64_t p = 0; p < n; p++)
        pd_set_entry(&turn, p, p, 0.9 * sqrt((double)n));
    PD_TRY(pd_orthonormalize(&turn, &turn));
    options->start = start;
    return pd_matmul(&turn, &model->unmixing, start);
}

// Leaves `fitted` empty if the half allows no fit.
static polyad_status fit_half(const polyad_ica *model, const polyad_source *source, int half,
                              polyad_ica *fitted) {
    const int64_t samples = model->report.samples;
    polyad_ica_options options = options_for_half(model, half);
    int64_t shortest = 1;
    for (int64_t i = 0; options.lags && i < options.lag_count; i++)
        shortest = pd_max(shortest, 4 * pd_min(options.lags[i], samples));
    const int64_t count = pd_max(pd_min(BLOCKS, samples / shortest) / 2, 1);
    polyad_span others[BLOCKS / 2];
    for (int64_t i = 0; i < count; i++) {
        const int64_t first = pd_piece_start(samples, 2 * count, 2 * i + half);
        others[i] = (polyad_span){
            .first = first, .count = pd_piece_start(samples, 2 * count, 2 * i + half + 1) - first};
    }
    PD_AUTO(pd_scope) scope = {0};
    polyad_source part;
    polyad_tensor start;
    PD_TRY(choose_start(&scope, model, &start, &options));
    PD_TRY(pd_place_spans(source, others, count));
    PD_TRY(
        pd_source_without(&scope, source, (pd_span_list){.spans = others, .count = count}, &part));
    polyad_status status = polyad_ica_fit_source(&part, &options, fitted);
    if (status == POLYAD_ERROR_DATA && !options.white_noise) {
        options.components = 0; // a source may be silent in one half
        options.start = NULL;
        status = polyad_ica_fit_source(&part, &options, fitted);
    }
    return status == POLYAD_ERROR_DATA ? POLYAD_OK : status;
}

static double correlation(const polyad_tensor *covariance, int64_t i, int64_t j) {
    const double variances = creal(pd_entry(covariance, i, i)) * creal(pd_entry(covariance, j, j));
    return variances > 0 ? fmin(cabs(pd_entry(covariance, i, j)) / sqrt(variances), 1) : 0;
}

// The covariance is that of the n components, and then of each half's n.
static polyad_status compare_versions(const polyad_tensor *covariance, double *stability) {
    const int64_t n = covariance->extent[0] / 3;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor gains = pd_scope_matrix(&scope, POLYAD_F64, n, n);
    int64_t *versions = pd_scope_array(&scope, 2 * n, sizeof *versions);
    PD_TRY(scope.status);
    for (int half = 0; half < 2; half++) {
        for (int64_t p = 0; p < n; p++)
            for (int64_t q = 0; q < n; q++)
                *pd_at(&gains, p, q) = pow(correlation(covariance, p, (1 + half) * n + q), 2);
        PD_TRY(pd_assign(&gains, versions + half * n));
    }
    for (int64_t p = 0; p < n; p++) {
        const int64_t first = n + versions[p];
        const int64_t second = 2 * n + versions[n + p];
        stability[p] =
            fmin(correlation(covariance, first, second),
                 fmin(correlation(covariance, p, first), correlation(covariance, p, second)));
    }
    return POLYAD_OK;
}

polyad_status pd_take_stability(const polyad_ica *model, const polyad_source *source,
                                double *stability) {
    const polyad_type type = model->unmixing.type;
    const int64_t n = model->unmixing.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor filters = pd_scope_matrix(&scope, type, 3 * n, model->unmixing.extent[1]);
    PD_TRY(scope.status);
    pd_fill(0, &filters);
    const polyad_tensor own = pd_range(&filters, 0, 0, n);
    pd_copy(&model->unmixing, &own);
    for (int half = 0; half < 2; half++) {
        PD_AUTO(polyad_ica) fitted = {0};
        PD_TRY(fit_half(model, source, half, &fitted));
        if (!fitted.unmixing.data)
            continue;
        const polyad_tensor found =
            pd_range(&fitted.unmixing, 0, 0, pd_min(fitted.unmixing.extent[0], n));
        const polyad_tensor rows = pd_range(&filters, 0, (1 + half) * n, found.extent[0]);
        pd_copy(&found, &rows);
    }
    const polyad_tensor covariance = pd_scope_matrix(&scope, type, 3 * n, 3 * n);
    PD_TRY(scope.status);
    PD_TRY(pd_covariance(&(pd_sample_view){.source = source,
                                           .centre = model->mean.data,
                                           .projection = &filters,
                                           .is_single = true,
                                           .expected_samples = model->report.samples},
                         &covariance));
    for (int64_t p = 0; p < n; p++)
        if (!isfinite(creal(pd_entry(&covariance, p, p))))
            return PD_FAIL(POLYAD_ERROR_DATA, "the samples are not finite");
    return compare_versions(&covariance, stability);
}
