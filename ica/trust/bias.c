// Sensor noise and clipping bias a fit. For any score g, the leak e of source q into component p is
//
//     d = (E g(y_q) y_p - E g'(y_q) E y_q y_p) / (E g(y_q) y_q - E g'(y_q) E y_q^2),
//
// in which Gaussian noise cancels, by Stein's identity. Without a bias, d has only a variance, that
// of the difference of two estimates of e. The excess of d^2 over it is added, shrunk after James
// and Stein by the evidence of all pairs, or of one that stands out.
//
// Fitted densities can be far finer than d. They have a second test, which sees only noise.
#include "ica/trust/bias.h"

static const double FEW_SAMPLES = 500; // with so few, a large d is mostly chance
static const double HEAVY_TAILS = 10;  // a kurtosis
static const double MOST_POOLED = 25;  // one pair's evidence, so that it does not speak for all

static pd_bias_test weigh(const pd_assessment *job, double power, double variance) {
    if (!(variance > 0 && isfinite(power)))
        return (pd_bias_test){0};
    return (pd_bias_test){.power = power,
                          .evidence =
                              power / variance / (1 + FEW_SAMPLES / (double)job->report->samples)};
}

static pd_bias_test test_leak(const pd_assessment *job, const pd_estimating_equation *equation,
                              int64_t p, int64_t q, const pd_pair_error *error) {
    pd_stretch_series leak;
    if (!equation->leak || !equation->leak(job, p, q, &leak))
        return (pd_bias_test){0};
    const double power = pd_squared_magnitude(pd_estimate_of(job, &leak).mean);
    for (int64_t b = 0; b < job->count; b++)
        leak.sums[b] += error->shares.sums[b];
    // Where both estimates are the same, only terms of second order are left.
    const double variance = pd_estimate_of(job, &leak).variance + error->variance / 10;
    // Heavy tails cause false alarms, which do the more harm the finer the fit is than this test.
    const double *kurtoses = job->report->cumulants.data;
    const bool is_heavy = fmax(kurtoses[job->members[p]], kurtoses[job->members[q]]) > HEAVY_TAILS;
    const double coarseness =
        equation->fits_densities && is_heavy ? fmax(1, variance / error->variance) : 1;
    return weigh(job, power, variance * (1 + log(coarseness)));
}

// Noise of covariance c between two components moves a likelihood's estimate by
//
//     e = -c I_q (I_p - 1) / (I_p I_q - 1),   with  I = E f'(y).
//
// With h = f(y) - y, E h_p h_q = c (I_p - 1)(I_q - 1), which no leak changes to first order.
static pd_estimate shift_by_noise(const pd_assessment *job, int64_t p, int64_t q) {
    pd_stretch_series shifts;
    const pd_marginal *own = &job->marginals[p];
    const pd_marginal *other = &job->marginals[q];
    const double linear[] = {own->own_product / own->variance,
                             other->own_product / other->variance};
    const double information[] = {1 + own->slope - linear[0], 1 + other->slope - linear[1]};
    const double factor =
        information[1] / (information[1] - 1) / (information[0] * information[1] - 1);
    for (int64_t b = 0; b < job->count; b++) {
        const pd_stretch *sums = &job->stretches[b];
        shifts.sums[b] =
            factor *
            (*pd_at(&sums->score_products, p, q) - linear[1] * *pd_at(&sums->scores, p, q) -
             linear[0] * *pd_at(&sums->scores, q, p) +
             linear[0] * linear[1] * *pd_at(&sums->products, p, q) -
             creal(own->score_mean * other->score_mean) * (double)sums->samples);
    }
    return pd_estimate_of(job, &shifts);
}

pd_bias pd_bias_of(const pd_assessment *job, const pd_estimating_equation *equation, int64_t p,
                   int64_t q, const pd_pair_error *error) {
    pd_bias bias = {.tests = {test_leak(job, equation, p, q, error)}};
    if (equation->fits_densities) {
        const pd_estimate shift = shift_by_noise(job, p, q);
        bias.tests[1] = weigh(job, pd_squared_magnitude(shift.mean), shift.variance);
    }
    return bias;
}

// Leaves in each power only what sampling does not explain.
static void shrink(pd_bias *biases, int which, const polyad_ica_trust *trust) {
    const int64_t size = polyad_tensor_size(&trust->interference);
    double count = 0;
    double evidence = 0;
    for (int64_t i = 0; i < size; i++) {
        if (trust->verdicts[i] == POLYAD_PAIR_TRUSTED && biases[i].tests[which].evidence > 0) {
            count++;
            evidence += fmin(biases[i].tests[which].evidence, MOST_POOLED);
        }
    }
    // A pair's two directions tell nearly the same.
    const double pooled = evidence > 1.1 * count + 5 * sqrt(count) ? 1 - 1.1 * count / evidence : 0;
    for (int64_t i = 0; i < size; i++) {
        pd_bias_test *test = &biases[i].tests[which];
        if (trust->verdicts[i] == POLYAD_PAIR_TRUSTED && test->evidence > 0)
            test->power *= fmax(0, fmax(pooled, 1 - (12 + 3 * log(count)) / test->evidence));
    }
}

void pd_add_biases(pd_bias *biases, const polyad_ica_trust *trust) {
    shrink(biases, 0, trust);
    shrink(biases, 1, trust);
    for (int64_t i = 0; i < polyad_tensor_size(&trust->interference); i++)
        if (trust->verdicts[i] == POLYAD_PAIR_TRUSTED)
            ((double *)trust->interference.data)[i] +=
                fmax(biases[i].tests[0].power, biases[i].tests[1].power);
}
