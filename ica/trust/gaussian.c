// Independence fixes no rotation of two Gaussian sources (Comon, 1994). A component's score is its
// cumulant over that of T independent Gaussian samples, k sqrt(T / N!) at order N. For a method
// that sees more than the cumulant it is at least the root of its density's likelihood ratio. The g
// lowest count as noise if they are within what a search among g directions finds in it.
#include "ica/trust/gaussian.h"

#include "decomp/canonical.h"
#include "decomp/notes.h"
#include "ica/density/densities.h"

#include <math.h>

static const double MOST_CUMULANT = 1;  // a larger one says that the noise is wide
static const double RATIO_SPREAD = 1.4; // of that root, for its several degrees of freedom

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
        PD_TRY(pd_densities_fit(&(pd_sample_view){.source = source,
                                                  .centre = model->mean.data,
                                                  .projection = &model->unmixing,
                                                  .is_single = true,
                                                  .expected_samples = report->samples},
                                true, &densities));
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

polyad_status pd_note_gaussian_components(const polyad_source *source,
                                          const pd_estimating_equation *equation,
                                          polyad_ica *model) {
    polyad_ica_report *report = &model->report;
    const int64_t n = model->unmixing.extent[0];
    int64_t count = 0;
    for (int64_t j = 0; j < n; j++)
        count += fabs(((const double *)report->cumulants.data)[j]) < MOST_CUMULANT;
    if (count < 2)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    double *scores = pd_scope_array(&scope, n, sizeof *scores);
    int64_t *order = pd_scope_array(&scope, n, sizeof *order);
    PD_TRY(scope.status);
    PD_TRY(take_scores(source, equation, model, scores));
    pd_order_falling(n, scores, order);
    while (count >= 2 && scores[order[n - count]] > noise_bound(count))
        count--;
    if (count < 2)
        return POLYAD_OK;
    for (int64_t j = 0, listed = 0; j < n; j++)
        if (scores[j] <= noise_bound(count))
            order[listed++] = j;
    return pd_note(&report->notes, POLYAD_NOTE_INSEPARABLE,
                   "Components %s are %s than noise would be, so they may be any mixtures of their "
                   "sources.",
                   pd_describe_list(count, order, NULL, report->numbering.first_index).text,
                   report->cumulant_order == 3 ? "no more skewed" : "no further from Gaussian");
}
