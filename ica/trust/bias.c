// Sensor noise and clipping bias a fit. For any score g, the leak e of source q into component p is
//
//     d = (E g(y_q) y_p - E g'(y_q) E y_q y_p) / (E g(y_q) y_q - E g'(y_q) E y_q^2),
//
// in which Gaussian noise cancels, by Stein's identity. Without a bias, d has only a variance, that
// of the difference of two estimates of e. The excess of d^2 over it is added, shrunk after James
// and Stein by the evidence of all pairs, or of one that stands out.
#include "ica/trust/bias.h"

static const double FEW_SAMPLES = 500; // with so few, a large d is mostly chance
static const double HEAVY_TAILS = 10;  // a kurtosis
static const double MOST_POOLED = 25;  // one pair's evidence, so that it does not speak for all

pd_bias pd_bias_of(const pd_assessment *job, const pd_estimating_equation *equation, int64_t p,
                   int64_t q, const pd_pair_error *error) {
    pd_stretch_series leak;
    if (!equation->leak || !equation->leak(job, p, q, &leak))
        return (pd_bias){0};
    const double power = pd_squared_magnitude(pd_estimate_of(job, &leak).mean);
    for (int64_t b = 0; b < job->count; b++)
        leak.sums[b] += error->shares.sums[b];
    // Where both estimates are the same, only terms of second order are left.
    const double variance = pd_estimate_of(job, &leak).variance + error->variance / 10;
    if (!(variance > 0 && isfinite(power)))
        return (pd_bias){0};
    // Heavy tails cause false alarms, which do the more harm the finer the fit is than this test.
    const double *kurtoses = job->report->cumulants.data;
    const bool is_heavy = fmax(kurtoses[job->members[p]], kurtoses[job->members[q]]) > HEAVY_TAILS;
    const double coarseness =
        equation->fits_densities && is_heavy ? fmax(1, variance / error->variance) : 1;
    const double doubt = (1 + FEW_SAMPLES / (double)job->report->samples) * (1 + log(coarseness));
    return (pd_bias){.power = power, .evidence = power / variance / doubt};
}

void pd_add_biases(const pd_bias *biases, const polyad_ica_trust *trust) {
    const int64_t size = polyad_tensor_size(&trust->interference);
    double count = 0;
    double evidence = 0;
    for (int64_t i = 0; i < size; i++) {
        if (trust->verdicts[i] == POLYAD_PAIR_TRUSTED && biases[i].evidence > 0) {
            count++;
            evidence += fmin(biases[i].evidence, MOST_POOLED);
        }
    }
    // A pair's two directions tell nearly the same.
    const double pooled = evidence > 1.1 * count + 5 * sqrt(count) ? 1 - 1.1 * count / evidence : 0;
    for (int64_t i = 0; i < size; i++) {
        if (trust->verdicts[i] == POLYAD_PAIR_TRUSTED && biases[i].evidence > 0) {
            const double own = 1 - (12 + 3 * log(count)) / biases[i].evidence;
            ((double *)trust->interference.data)[i] += fmax(0, fmax(pooled, own)) * biases[i].power;
        }
    }
}
