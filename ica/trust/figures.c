// A pass takes sums over stretches of samples, and each pair is judged by them. Many components are
// taken two panels at a time, which bounds the memory for the sums.
#include "ica/trust/figures.h"

#include "ica/density/densities.h"
#include "ica/trust/assessment.h"
#include "ica/trust/bias.h"
#include "ica/trust/drowned.h"
#include "tensor/linalg/matrix.h"

enum {
    FEWEST_STRETCHES = 16,
    FEWEST_EFFECTIVE = 120,
    PANEL = 96
};

static const double MOST_INTERFERENCE = 0.05; // above it, first order no longer holds

typedef struct {
    const polyad_ica *model;
    const polyad_source *source;
    const pd_estimating_equation *equation;
    const polyad_tensor *filters, *covariance;
    const polyad_ica_trust *trust;
    pd_bias *biases;    // like the interference
    double *coarseness; // for each component, the least over its partners; see drowned.h
} figuring;

static polyad_status take_sums(pd_scope *scope, const figuring *all, int64_t count,
                               pd_assessment *job) {
    const polyad_ica_report *report = job->report;
    const double *scales = report->score_scales.data;
    const polyad_tensor filters =
        pd_scope_matrix(scope, all->filters->type, count, all->filters->extent[1]);
    pd_stretch *stretches = NULL;
    job->count = pd_min(pd_max((int64_t)sqrt((double)report->samples) / 2, FEWEST_STRETCHES),
                        PD_MOST_STRETCHES);
    job->marginals = pd_scope_array(scope, count, sizeof *job->marginals);
    PD_TRY(scope->status);
    for (int64_t p = 0; p < count; p++) {
        const polyad_tensor from = pd_select(all->filters, 0, job->members[p]);
        const polyad_tensor to = pd_select(&filters, 0, p);
        pd_scale(scales ? scales[job->members[p]] : 1, &from, &to);
    }
    const pd_sample_view view = {.source = all->source,
                                 .centre = all->model->mean.data,
                                 .projection = &filters,
                                 .expected_samples = report->samples};
    pd_score_choice score = {.order = all->equation->uses_score ? 0 : report->cumulant_order,
                             .kernel = pd_kernel_score(report->score)};
    if (all->equation->fits_densities) {
        pd_densities densities = pd_densities_new(scope, count);
        PD_TRY(scope->status);
        PD_TRY(pd_densities_fit(&view, true, &densities));
        job->densities = densities.each;
        score = (pd_score_choice){.kernel = PD_SPLINE, .splines = densities.splines};
    }
    PD_TRY(pd_score_stretches(scope, &view, score, job->count, &stretches));
    job->stretches = stretches;
    for (int64_t p = 0; p < count; p++)
        all->equation->describe(job, p);
    return POLYAD_OK;
}

// How many independent samples would fix the pair's correlation as well.
static double effective_samples(const pd_assessment *job, int64_t p, int64_t q) {
    return job->marginals[p].variance * job->marginals[q].variance /
           PD_ESTIMATE(job, products, p, q).variance;
}

// A pair is trusted only in both directions.
static void judge_pair(const figuring *all, const pd_assessment *job, int64_t p, int64_t q) {
    const int64_t n = all->filters->extent[0];
    const int64_t places[] = {job->members[p] * n + job->members[q],
                              job->members[q] * n + job->members[p]};
    const double effective = effective_samples(job, p, q);
    polyad_pair_verdict verdict = POLYAD_PAIR_TRUSTED;
    for (int way = 0; way < 2 && verdict == POLYAD_PAIR_TRUSTED; way++) {
        pd_pair_error error;
        verdict = all->equation->judge(job, way ? q : p, way ? p : q, &error);
        if (verdict != POLYAD_PAIR_TRUSTED)
            break;
        ((double *)all->trust->interference.data)[places[way]] = error.variance;
        all->biases[places[way]] = pd_bias_of(job, all->equation, way ? q : p, way ? p : q, &error);
        const double variance = all->biases[places[way]].tests[0].variance;
        double *coarseness = &all->coarseness[job->members[way ? p : q]];
        if (variance > 0)
            *coarseness = fmin(*coarseness, variance * effective);
    }
    if (verdict == POLYAD_PAIR_TRUSTED && effective < FEWEST_EFFECTIVE)
        verdict = POLYAD_PAIR_UNSTEADY;
    all->trust->verdicts[places[0]] = all->trust->verdicts[places[1]] = verdict;
}

static polyad_status judge_panels(const figuring *all, int64_t first, int64_t second) {
    const int64_t n = all->filters->extent[0];
    const double *scales = all->model->report.score_scales.data;
    int64_t members[2 * PANEL];
    int64_t count = 0;
    for (int64_t p = 0; p < n; p++)
        if (p / PANEL == first || p / PANEL == second)
            members[count++] = p;
    PD_AUTO(pd_scope) scope = {0};
    pd_assessment job = {.report = &all->model->report, .members = members};
    PD_TRY(take_sums(&scope, all, count, &job));
    for (int64_t p = 0; p < count; p++) {
        PD_TRY(pd_check_interruption());
        for (int64_t q = p; q < count; q++) {
            // The pairs within a panel are judged when it first takes part.
            const int64_t panel = members[p] / PANEL;
            if (panel == members[q] / PANEL && (first > 0 || second != pd_max(panel, 1)))
                continue;
            *pd_at(all->covariance, members[p], members[q]) =
                *pd_at(all->covariance, members[q], members[p]) =
                    creal(PD_ESTIMATE(&job, products, p, q).mean) /
                    (scales ? scales[members[p]] * scales[members[q]] : 1);
            if (q > p)
                judge_pair(all, &job, p, q);
        }
    }
    return POLYAD_OK;
}

polyad_status pd_take_figures(const polyad_ica *model, const polyad_source *source,
                              const pd_estimating_equation *equation, const polyad_tensor *filters,
                              const polyad_tensor *covariance, bool *is_drowned,
                              const polyad_ica_trust *trust) {
    const int64_t n = filters->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const figuring all = {.model = model,
                          .source = source,
                          .equation = equation,
                          .filters = filters,
                          .covariance = covariance,
                          .trust = trust,
                          .biases = pd_scope_zeros(&scope, n * n, sizeof *all.biases),
                          .coarseness = pd_scope_array(&scope, n, sizeof *all.coarseness)};
    PD_TRY(scope.status);
    for (int64_t p = 0; p < n; p++)
        all.coarseness[p] = INFINITY;
    for (int64_t second = 1; second < pd_max(pd_divide_up(n, PANEL), 2); second++)
        for (int64_t first = 0; first < second; first++)
            PD_TRY(judge_panels(&all, first, second));
    PD_TRY(pd_find_drowned_components(&model->report, filters, all.coarseness, is_drowned));
    pd_add_biases(all.biases, is_drowned, trust);
    for (int64_t p = 0; p < n; p++)
        for (int64_t q = 0; q < n; q++)
            if (trust->verdicts[p * n + q] == POLYAD_PAIR_TRUSTED &&
                !(*pd_at(&trust->interference, p, q) <= MOST_INTERFERENCE))
                trust->verdicts[p * n + q] = trust->verdicts[q * n + p] = POLYAD_PAIR_TOO_MIXED;
    return POLYAD_OK;
}
