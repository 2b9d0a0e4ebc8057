// The asymptotic variance of each pair's estimate. Write y_p = s_p + e s_q, k for the cumulants, r
// for the sample mean of s_p s_q*, and c_p for the sample cumulant with q once and otherwise p.
// Whitening fixes r, and all four methods solve k_p c_p = k_q c_q* (HOEVD: = -k_q c_q*). To first
// order, with the lower signs for HOEVD,
//
//     e = (k_p c_p -+ k_q c_q* - k_p^2 r) / (k_p^2 +- k_q^2),
//
// which is a mean over samples. Its variance is taken across stretches of them.
#include "ica/trust/assessment.h"

static const double HEAVY_TAILS = 5; // a cumulant above which single stretches have leverage
static const double MOST_LEVERAGE = 0.7;

// A stretch's share of c_p: the score less what a Gaussian's would be, times y_q*.
static pd_scalar cumulant_sum(const pd_assessment *job, const pd_stretch *sums, int64_t p,
                              int64_t q) {
    const pd_marginal *own = &job->marginals[p];
    const pd_scalar centred =
        pd_entry(&sums->scores, p, q) - own->score_mean * conj(pd_entry(&sums->sum, 0, q));
    if (job->report->cumulant_order == 3)
        return centred;
    return centred - 2 * own->variance * pd_entry(&sums->products, p, q) -
           own->pseudo_variance * conj(pd_entry(&sums->unconjugated, p, q));
}

static void describe(const pd_assessment *job, int64_t p) {
    const bool is_fourth = job->report->cumulant_order == 4;
    pd_marginal *own = &job->marginals[p];
    *own = (pd_marginal){.variance = creal(PD_ESTIMATE(job, products, p, p).mean),
                         .pseudo_variance = PD_ESTIMATE(job, unconjugated, p, p).mean,
                         .score_mean = PD_ESTIMATE(job, score_sum, 0, p).mean};
    const double gaussian_part =
        is_fourth ? 2 * own->variance * own->variance + pd_squared_magnitude(own->pseudo_variance)
                  : 0;
    own->own_product = creal(PD_ESTIMATE(job, scores, p, p).mean);
    own->cumulant = own->own_product - gaussian_part;
    pd_stretch_series influence; // on the cumulant of the standardized component
    for (int64_t b = 0; b < job->count; b++) {
        const pd_stretch *sums = &job->stretches[b];
        const double order = job->report->cumulant_order;
        influence.sums[b] = creal(pd_entry(&sums->scores, p, p) -
                                  order * own->score_mean * conj(pd_entry(&sums->sum, 0, p))) -
                            order / 2 * (own->cumulant + gaussian_part) / own->variance *
                                creal(pd_entry(&sums->products, p, p));
    }
    own->cumulant_error = sqrt(pd_estimate_of(job, &influence).variance);
}

// Whether p's cumulant is within what a search over all directions would find in Gaussian noise.
// Its error there is a multiple of c_p's and of r's, which carry the pair's serial correlation;
// heavy tails inflate only the first.
static bool is_gaussian(const pd_assessment *job, int64_t p, int64_t q) {
    const int order = job->report->cumulant_order;
    pd_stretch_series cross;
    for (int64_t b = 0; b < job->count; b++)
        cross.sums[b] = cumulant_sum(job, &job->stretches[b], p, q);
    const double if_gaussian = (order == 4 ? 6 : 2) * pow(job->marginals[p].variance, order - 2) *
                               PD_ESTIMATE(job, products, p, q).variance;
    // Few stretches may by chance show less than even independent uniform samples have.
    const double least = (order == 4 && !pd_is_complex(job->stretches->sum.type) ? 2 : 0.5) *
                         pow(job->marginals[p].variance, order) / (double)job->report->samples;
    const double error =
        sqrt(order * fmax(fmin(pd_estimate_of(job, &cross).variance, if_gaussian), least));
    // The kurtosis of few Gaussian samples has a long tail upwards.
    const double cumulant = job->marginals[p].cumulant;
    const double tail = order == 4 && cumulant > 0 ? 6 / sqrt((double)job->report->samples) : 0;
    return pd_is_within_noise(job, cumulant, (1 + tail) * error);
}

// How much the pair's own cross-cumulants, which independence makes 0, flatten its equation.
static double flattening_of(const pd_assessment *job, int64_t p, int64_t q, double sign) {
    const pd_marginal *first = &job->marginals[p];
    const pd_marginal *second = &job->marginals[q];
    if (job->report->cumulant_order == 3)
        return 2 * creal(first->cumulant * PD_ESTIMATE(job, scores, q, p).mean +
                         sign * second->cumulant * PD_ESTIMATE(job, scores, p, q).mean);
    const double cross = creal(PD_ESTIMATE(job, powers, p, q).mean) -
                         first->variance * second->variance -
                         pd_squared_magnitude(PD_ESTIMATE(job, products, p, q).mean) -
                         pd_squared_magnitude(PD_ESTIMATE(job, unconjugated, p, q).mean);
    return (pd_is_complex(job->stretches->sum.type) ? 2 : 3) *
           (first->cumulant + sign * second->cumulant) * cross;
}

static polyad_pair_verdict judge(const pd_assessment *job, int64_t p, int64_t q, double sign,
                                 pd_pair_error *error) {
    const pd_marginal *first = &job->marginals[p];
    const pd_marginal *second = &job->marginals[q];

    const double slope =
        first->cumulant * first->cumulant + sign * second->cumulant * second->cumulant;
    if (is_gaussian(job, p, q) && is_gaussian(job, q, p))
        return pd_verdict_within_noise(job, p, q);
    const double gap = fabs(fabs(first->cumulant) - fabs(second->cumulant));
    if (sign < 0 && gap <= fmax(3 * hypot(first->cumulant_error, second->cumulant_error),
                                0.05 * fabs(first->cumulant)))
        return POLYAD_PAIR_EQUAL_CUMULANTS;
    pd_stretch_series errors;
    for (int64_t b = 0; b < job->count; b++) {
        const pd_stretch *sums = &job->stretches[b];
        errors.sums[b] = (first->cumulant * cumulant_sum(job, sums, p, q) -
                          sign * second->cumulant * conj(cumulant_sum(job, sums, q, p)) -
                          first->cumulant * first->cumulant * pd_entry(&sums->products, p, q)) /
                         slope;
        // The fit has turned towards a stretch that holds much of the slope, and so hides its
        // error.
        const double leverage =
            (first->cumulant * creal(pd_entry(&sums->scores, p, p)) +
             second->cumulant * creal(pd_entry(&sums->scores, q, q))) /
            (first->cumulant * first->own_product + second->cumulant * second->own_product) /
            (double)job->report->samples;
        if (sign > 0 && fmax(first->cumulant, second->cumulant) > HEAVY_TAILS)
            errors.sums[b] /= 1 - fmin(fmax(leverage, 0), MOST_LEVERAGE);
    }
    return pd_judge_errors(job, &errors, 1 - flattening_of(job, p, q, sign) / slope, error);
}

static polyad_pair_verdict judge_diagonalization(const pd_assessment *job, int64_t p, int64_t q,
                                                 pd_pair_error *error) {
    return judge(job, p, q, 1, error);
}

static polyad_pair_verdict judge_singular_vectors(const pd_assessment *job, int64_t p, int64_t q,
                                                  pd_pair_error *error) {
    return judge(job, p, q, -1, error);
}

static bool leak_of(const pd_assessment *job, int64_t p, int64_t q, pd_stretch_series *leak) {
    for (int64_t b = 0; b < job->count; b++)
        leak->sums[b] =
            conj(cumulant_sum(job, &job->stretches[b], q, p)) / job->marginals[q].cumulant;
    return true;
}

const pd_estimating_equation PD_CUMULANT_EQUATION = {
    .describe = describe, .judge = judge_diagonalization, .leak = leak_of};
const pd_estimating_equation PD_SINGULAR_VECTOR_EQUATION = {
    .describe = describe, .judge = judge_singular_vectors, .leak = leak_of};
