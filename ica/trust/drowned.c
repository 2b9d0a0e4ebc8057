// Along a small singular direction of the mixing matrix, the channels hold mostly sensor noise.
// That noise becomes a stable and nearly Gaussian component, and a source is left to spread over
// the others. No score can measure that leak, and a Gaussian source without noise would look the
// same.
//
// What remains is whether noise is a likely cause. With the filters W, the noise of channel i has a
// variance of at most 1 / sum_p |W_pi|^2, so the noise in component q is at most
//
//     exposure_q = sum_i |W_qi|^2 / sum_p |W_pi|^2,
//
// whatever the channels' units. A faint component may be drowned if it is more exposed than every
// clear one: otherwise the same noise would have drowned that one first.
#include "ica/trust/drowned.h"

#include "tensor/linalg/matrix.h"

#include <math.h>

static const double FAINT_CUMULANT = 0.3;
// A score that measures leaks more finely than this sees a shape that the cumulant misses.
static const double FAINT_COARSENESS = 5;

static bool is_faint(const polyad_ica_report *report, const double *coarseness, int64_t q) {
    const double error = sqrt(24 / (double)report->samples); // of a Gaussian's kurtosis
    return fabs(((const double *)report->cumulants.data)[q]) < FAINT_CUMULANT + 2 * error &&
           coarseness[q] > FAINT_COARSENESS;
}

polyad_status pd_find_drowned_components(const polyad_ica_report *report,
                                         const polyad_tensor *filters, const double *coarseness,
                                         bool *is_drowned) {
    const int64_t n = filters->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor shares = pd_scope_copy(&scope, filters->type, filters);
    double *norms = pd_scope_array(&scope, filters->extent[1], sizeof *norms);
    double *exposures = pd_scope_array(&scope, n, sizeof *exposures);
    PD_TRY(scope.status);
    pd_normalize_columns(&shares, norms);
    double most_of_clear = NAN; // with no clear component, nothing sets a faint one apart
    for (int64_t q = 0; q < n; q++) {
        const polyad_tensor row = pd_select(&shares, 0, q);
        exposures[q] = creal(pd_dot(&row, &row));
        if (!is_faint(report, coarseness, q))
            most_of_clear = fmax(most_of_clear, exposures[q]);
    }
    for (int64_t q = 0; q < n; q++)
        is_drowned[q] = exposures[q] > most_of_clear;
    return POLYAD_OK;
}
