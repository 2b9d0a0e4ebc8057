// The residuals e of entries with the variances v are weighed as  sum e^2 / (v + median v),  whose
// mean is known. The median keeps an entry whose v came out too small from deciding alone.
#include "decomp/symmetric_cp/misfit.h"

#include "decomp/symmetric_cp/noise_levels.h"
#include "tensor/symmetric/symmetric.h"

#include <math.h>

static const double UNCERTAIN = 1.25; // allows for the variances being estimates

polyad_status pd_misfit(const pd_entry_errors *errors, const polyad_symmetric *cumulant,
                        const polyad_cp_model *terms, double *misfit) {
    const int order = cumulant->order;
    const int64_t n = cumulant->dimension;
    const double freedom = (double)(errors->count - n * pd_max(terms->weights.extent[0] - n, 0));
    *misfit = NAN;
    if (freedom < 1 || !(errors->median > 0))
        return POLYAD_OK;
    PD_AUTO(polyad_symmetric) fitted = {0};
    PD_TRY(polyad_symmetric_cp_reconstruct(terms, &fitted));
    const double *wanted = cumulant->entries.data;
    const double *got = fitted.entries.data;
    int64_t index[POLYAD_MAX_ORDER] = {0};
    double left = 0;
    double expected = 0;
    for (int64_t position = 0, e = 0; e < errors->count; position++) {
        if (pd_is_noise_entry(order, index)) {
            const double weight = 1 / (errors->variances[e] + errors->median);
            left += weight * pow(wanted[position] - got[position], 2) *
                    pd_multiset_multiplicity(order, index);
            expected += weight * errors->variances[e++] * freedom / (double)errors->count;
        }
        pd_multiset_next(order, n, index);
    }
    // The cube root of a chi-squared variable is nearly Gaussian (Wilson and Hilferty 1931).
    *misfit = (cbrt(left / expected / UNCERTAIN) - 1) * sqrt(4.5 * freedom);
    return POLYAD_OK;
}
