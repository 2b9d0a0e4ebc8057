// A slow Gaussian has few independent samples, and so a cumulant by chance. Its kurtosis is then
// skewed by 3 e, for the standard error e, and the quantile of z standard deviations is
//
//     e (z + e (z^2 - 1) / 2)      (Cornish and Fisher 1938).
//
// A slow source's kurtosis scatters as widely, so Geary's steadier statistic may speak for it too.
#include "decomp/symmetric_cp/significance.h"

#include "decomp/symmetric_cp/noise_levels.h"
#include "decomp/symmetric_cp/serial_error.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

// A kurtosis that even slow noise seldom falls below, as a few periods of a wave do.
static const double FLATTEST_NOISE = -1;
static const double MODEST = 0.8; // a cumulant that the samples should be enough to show
static const double CLOSE = 1.2;  // a ratio to the score that chance gives

double pd_gaussian_error(const pd_whitening *w) {
    return sqrt(tgamma(w->cumulant.order + 1) / (double)w->view.expected_samples);
}

// The second part is what the farthest sample adds, which cannot lower a kurtosis.
static bool is_apparent(const pd_whitening *w, int64_t directions, double weight) {
    const int order = w->cumulant.order;
    const double n = (double)directions;
    const double samples = (double)w->view.expected_samples;
    const double farthest = pow(n + 2 * log(samples), order / 2.0) / samples;
    return fabs(weight) >
           pd_gaussian_error(w) * (3 + 2 * sqrt(n)) + (order == 4 && weight < 0 ? 0 : farthest);
}

int64_t pd_count_apparent(const pd_whitening *w, int64_t count, const double *weights) {
    const int64_t n = w->cumulant.dimension;
    int64_t apparent = 0;
    while (apparent < count && is_apparent(w, count > n ? n : n - apparent, weights[apparent]))
        apparent++;
    return apparent;
}

static bool is_significant(int order, double cumulant, pd_serial_error error, double z) {
    const double e = error.cumulant_error;
    if (order == 3)
        return fabs(cumulant) > z * e;
    return cumulant < fmax(FLATTEST_NOISE, -z * e) || cumulant > e * (z + e * (z * z - 1) / 2) ||
           fabs(error.geary_score) > z;
}

// Of the outputs after the apparent ones, and for at least the error of independent samples.
static bool is_faint(const pd_whitening *w, int64_t apparent, int64_t r, pd_serial_error error) {
    const double e = fmax(error.cumulant_error, pd_gaussian_error(w));
    return fabs(w->diagonal[r]) > e * pd_chance_score(w->cumulant.dimension - apparent);
}

polyad_status pd_significance_of(const pd_whitening *w, pd_significance *found) {
    const double *diagonal = w->diagonal;
    const int order = w->cumulant.order;
    const int64_t n = w->cumulant.dimension;
    *found = (pd_significance){.apparent = pd_count_apparent(w, n, diagonal)};
    found->may_hide =
        found->apparent < n && pd_gaussian_error(w) * pd_chance_score(n - found->apparent) > MODEST;
    int64_t tested = found->apparent;
    while (tested < n && is_faint(w, found->apparent, tested, (pd_serial_error){0}))
        tested++;
    if (tested == 0)
        return POLYAD_OK;
    const polyad_tensor filters = pd_range(&w->filters, 0, 0, tested);
    pd_sample_view view = w->view;
    view.projection = &filters;
    pd_serial_error errors[PD_MOST_WHITENED];
    PD_TRY(pd_serial_errors(&view, order, errors));
    for (int64_t r = found->apparent; r < tested; r++)
        found->may_hide |= is_faint(w, found->apparent, r, errors[r]);
    // Chance has only the directions that the clearest terms leave.
    int64_t left = n;
    for (int64_t r = 0; r < found->apparent; r++)
        left -= is_significant(order, diagonal[r], errors[r], pd_chance_score(n));
    const double z = pd_chance_score(left);
    for (int64_t r = 0; r < found->apparent; r++) {
        if (is_significant(order, diagonal[r], errors[r], z))
            found->outputs[found->significant++] = r;
        found->is_close |= is_significant(order, diagonal[r], errors[r], z / CLOSE) &&
                           !is_significant(order, diagonal[r], errors[r], z * CLOSE);
    }
    return POLYAD_OK;
}
