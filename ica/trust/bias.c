// Sensor noise and clipping bias a fit. For any score g, the leak e of source q into component p is
//
//     d = (E g(y_q) y_p - E g'(y_q) E y_q y_p) / (E g(y_q) y_q - E g'(y_q) E y_q^2),
//
// in which Gaussian noise cancels, by Stein's identity. Without a bias, d has only a variance, that
// of the difference of two estimates of e. The excess of d^2 over it is added, shrunk after James
// and Stein by the evidence of all pairs, or of one that stands out. A drowned component is
// itself evidence of noise, and then d^2 is added whole.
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
                          .variance = variance,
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

// What the tests of all pairs say together.
typedef struct {
    double share;          // of each power, that sampling does not explain
    double most_by_chance; // the evidence of the pair that stands out most
} pool;

static pool pool_of(const pd_bias *biases, int which, const polyad_ica_trust *trust) {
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
    return (pool){.share =
                      evidence > 1.1 * count + 5 * sqrt(count) ? 1 - 1.1 * count / evidence : 0,
                  .most_by_chance = 12 + 3 * log(count)};
}

static double shrunk(const pd_bias_test *test, pool all) {
    return test->evidence > 0
               ? test->power * fmax(all.share, 1 - all.most_by_chance / test->evidence)
               : 0;
}

void pd_add_biases(const pd_bias *biases, const bool *is_drowned, const polyad_ica_trust *trust) {
    const int64_t n = trust->interference.extent[0];
    const pool pools[] = {pool_of(biases, 0, trust), pool_of(biases, 1, trust)};
    bool is_noisy = false;
    for (int64_t p = 0; p < n; p++)
        is_noisy |= is_drowned[p];
    for (int64_t i = 0; i < n * n; i++) {
        if (trust->verdicts[i] != POLYAD_PAIR_TRUSTED)
            continue;
        const pd_bias_test *tests = biases[i].tests;
        // A drowned component's own d is all chance.
        const bool is_whole = is_noisy && !is_drowned[i / n] && !is_drowned[i % n];
        ((double *)trust->interference.data)[i] += fmax(
            is_whole ? tests[0].power : shrunk(&tests[0], pools[0]), shrunk(&tests[1], pools[1]));
    }
}
