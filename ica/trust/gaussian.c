// Independence fixes no rotation of two Gaussian sources (Comon, 1994). A component's score is its
// cumulant over that of T independent Gaussian samples, k sqrt(T / N!) at order N. For a method
// that sees more than the cumulant it is at least the root of its density's likelihood ratio. The g
// lowest count as noise if they are within what a search among g directions finds in it.
#include "ica/trust/gaussian.h"

#include "decomp/canonical.h"
#include "decomp/notes.h"
#include "ica/density/densities.h"

#include <math.h>

enum {
    FEWEST_PER_COMPONENT = 15, // real samples
    FEWEST_OVERLEARNED = 12    // components
};

static const double LEAST_OVERLEARNED = 0.6; // a kurtosis; below it the scores can tell
static const double MOST_NEGENTROPY = 4;     // times n / T; a search in noise reaches about 2
static const double MOST_CUMULANT = 1;       // a larger one says that the noise is wide
static const double RATIO_SPREAD = 1.4;      // of that root, for its several degrees of freedom

static polyad_status fit_densities(const polyad_source *source, const polyad_ica *model,
                                   pd_densities *densities) {
    return pd_densities_fit(&(pd_sample_view){.source = source,
                                              .centre = model->mean.data,
                                              .projection = &model->unmixing,
                                              .is_single = true,
                                              .expected_samples = model->report.samples},
                            true, densities);
}

static polyad_status take_scores(const polyad_source *source,
                                 const pd_estimating_equation *equation, const polyad_ica *model,
                                 double *scores) {
    const polyad_ica_report *report = &model->report;
    const int64_t n = model->unmixing.extent[0];
    const bool is_real = !pd_is_complex(model->unmixing.type);
    const double variance = !is_real ? 4 : report->cumulant_order == 3 ? 6 : 24;
    PD_AUTO(pd_scope) scope = {0};
    pd_densities densities = pd_densities_new(&scope, n);
    PD_TRY(scope.status);
    if (is_real)
        PD_TRY(fit_densities(source, model, &densities));
    for (int64_t j = 0; j < n; j++) {
        const pd_spline_density *density = &densities.each[j];
        const double samples = is_real ? density->independent_samples : (double)report->samples;
        const double cumulant = fabs(((const double *)report->cumulants.data)[j]);
        scores[j] = cumulant < MOST_CUMULANT ? cumulant * sqrt(samples / variance) : INFINITY;
        if (equation->uses_score)
            scores[j] =
                fmax(scores[j], sqrt(2 * fmax(density->negentropy, 0) * samples) / RATIO_SPREAD);
    }
    return POLYAD_OK;
}

static double noise_bound(int64_t directions) {
    return 2.5 + sqrt((double)directions) * 0.75;
}

// Among g directions a filter can single out one sample, which gives a kurtosis of about
// (g + 2 log T)^2 / T, or part the samples into two heaps (Sarela and Vigario, 2003).
static double overlearned_kurtosis(int64_t directions, int64_t samples, bool is_positive) {
    const double g = (double)directions;
    const double t = (double)samples;
    const double spike = 1.5 * pow(g + 2 * log(t), 2) / t;
    return is_positive ? spike : fmin(spike, 4.7 * sqrt(g / t));
}

// The most components whose kurtoses a search among as many directions would give to noise.
static int64_t list_overlearned(const polyad_ica_report *report, int64_t *listed) {
    const int64_t n = report->cumulants.extent[0];
    const double *kurtoses = report->cumulants.data;
    int64_t count = n;
    for (int64_t before = n + 1; count < before;) {
        before = count;
        count = 0;
        for (int64_t j = 0; j < n; j++)
            if (fabs(kurtoses[j]) < overlearned_kurtosis(before, report->samples, kurtoses[j] > 0))
                listed[count++] = j;
    }
    const bool is_marked = count >= FEWEST_OVERLEARNED &&
                           overlearned_kurtosis(count, report->samples, true) > LEAST_OVERLEARNED;
    return report->cumulant_order == 4 && is_marked ? count : 0;
}

// A method that sees more than the kurtosis separates skewed sources that have none.
static polyad_status acquit_by_density(const polyad_source *source, const polyad_ica *model,
                                       int64_t *listed, int64_t *count) {
    const int64_t n = model->unmixing.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    pd_densities densities = pd_densities_new(&scope, n);
    PD_TRY(scope.status);
    PD_TRY(fit_densities(source, model, &densities));
    int64_t left = 0;
    for (int64_t i = 0; i < *count; i++) {
        const pd_spline_density *density = &densities.each[listed[i]];
        if (density->negentropy * density->independent_samples < MOST_NEGENTROPY * (double)n)
            listed[left++] = listed[i];
    }
    *count = left >= FEWEST_OVERLEARNED ? left : 0;
    return POLYAD_OK;
}

static polyad_status list_gaussian(const polyad_source *source,
                                   const pd_estimating_equation *equation, const polyad_ica *model,
                                   int64_t *order, int64_t *listed) {
    const polyad_ica_report *report = &model->report;
    const int64_t n = model->unmixing.extent[0];
    int64_t count = 0;
    for (int64_t j = 0; j < n; j++)
        count += fabs(((const double *)report->cumulants.data)[j]) < MOST_CUMULANT;
    if (count < 2)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    double *scores = pd_scope_array(&scope, n, sizeof *scores);
    PD_TRY(scope.status);
    PD_TRY(take_scores(source, equation, model, scores));
    pd_order_falling(n, scores, order);
    while (count >= 2 && scores[order[n - count]] > noise_bound(count))
        count--;
    for (int64_t j = 0; j < n && count >= 2; j++)
        if (scores[j] <= noise_bound(count))
            order[(*listed)++] = j;
    return POLYAD_OK;
}

polyad_status pd_note_gaussian_components(const polyad_source *source,
                                          const pd_estimating_equation *equation,
                                          polyad_ica *model) {
    polyad_ica_report *report = &model->report;
    const int64_t n = model->unmixing.extent[0];
    const int fewest = FEWEST_PER_COMPONENT * (pd_is_complex(model->unmixing.type) ? 2 : 1);
    if (n >= 2 && report->samples < fewest * n)
        return pd_note(&report->notes, POLYAD_NOTE_INSEPARABLE,
                       "%" PRId64 " samples are too few to separate %" PRId64
                       " components, which mostly takes over %d for each.",
                       report->samples, n, fewest);
    PD_AUTO(pd_scope) scope = {0};
    int64_t *listed = pd_scope_array(&scope, n, sizeof *listed);
    PD_TRY(scope.status);
    int64_t count = list_overlearned(report, listed);
    if (count > 0 && equation->uses_score && !pd_is_complex(model->unmixing.type))
        PD_TRY(acquit_by_density(source, model, listed, &count));
    if (count == 0)
        PD_TRY(list_gaussian(source, equation, model, listed, &count));
    if (count == 0)
        return POLYAD_OK;
    return pd_note(&report->notes, POLYAD_NOTE_INSEPARABLE,
                   "Components %s are %s than noise would be, so they may be any mixtures of their "
                   "sources.",
                   pd_describe_list(count, listed, NULL, report->numbering.first_index).text,
                   report->cumulant_order == 3 ? "no more skewed" : "no further from Gaussian");
}
