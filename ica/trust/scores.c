// The asymptotic variance of a pair's estimate by FastICA or a likelihood. Write y_p = s_p + e
// s_q, g for the score, k_p = E g'(y_p) - E g(y_p) y_p, r for the sample mean of s_p s_q, and c_p
// for that of (g(s_p) - s_p E g(s_p) s_p) s_q. With c_p given the sign of k_p, the rotations have
//
//     e = (c_q - c_p - |k_q| r) / (|k_p| + |k_q|).
//
// A likelihood with the score f, m_p the sample mean of f(s_p) s_q and h_p = E f'(s_p) s_q^2, has
//
//     e = (m_q - h_q m_p) / (h_p h_q - 1).
#include "ica/trust/assessment.h"

static const double FINEST_FIGURE = 1e-8; // the square of the default tolerance

// One component p of a pair, with its partner q.
typedef struct {
    const pd_spline_density *density; // or NULL
    double variance, sign;
    double own_product;               // E g(y_p) y_p
    double slope, pair_slope;         // E g'(y_p), and E g'(y_p) y_q^2 over y_q's variance
    pd_stretch_series scores, excess; // of centred g(y_p) y_q, and of c_p
} side;

static double non_gaussianity(const side *own, double slope) {
    return slope * own->variance - own->own_product;
}

static void describe(const pd_assessment *job, int64_t p) {
    job->marginals[p] = (pd_marginal){.variance = creal(PD_ESTIMATE(job, products, p, p).mean),
                                      .score_mean = PD_ESTIMATE(job, score_sum, 0, p).mean,
                                      .own_product = creal(PD_ESTIMATE(job, scores, p, p).mean),
                                      .slope = creal(PD_ESTIMATE(job, weight_sum, 0, p).mean)};
}

static side side_of(const pd_assessment *job, int64_t p, int64_t q) {
    const pd_marginal *marginal = &job->marginals[p];
    side own = {.density = job->densities ? &job->densities[p] : NULL,
                .variance = marginal->variance,
                .own_product = marginal->own_product,
                .slope = marginal->slope,
                .pair_slope =
                    creal(PD_ESTIMATE(job, powers, p, q).mean) / job->marginals[q].variance};
    const double *scales = job->report->score_scales.data;
    own.sign = copysign(1, scales ? scales[job->members[p]] : non_gaussianity(&own, own.slope));
    for (int64_t b = 0; b < job->count; b++) {
        const pd_stretch *sums = &job->stretches[b];
        own.scores.sums[b] =
            *pd_at(&sums->scores, p, q) - creal(marginal->score_mean) * *pd_at(&sums->sum, 0, q);
        own.excess.sums[b] =
            own.scores.sums[b] - own.own_product / own.variance * *pd_at(&sums->products, p, q);
    }
    return own;
}

// For Gaussian samples and these scores, k's variance is 4 to 5 times c's. A fitted density is
// judged by its likelihood ratio, whose root its several degrees of freedom widen.
static bool is_gaussian(const pd_assessment *job, const side *own, const side *other) {
    if (own->density)
        return pd_is_within_noise(
            job, sqrt(2 * fmax(own->density->negentropy, 0) * own->density->independent_samples),
            1.4);
    const double variance =
        pd_estimate_of(job, &own->excess).variance * own->variance / other->variance;
    return pd_is_within_noise(job, non_gaussianity(own, own->slope), sqrt(4.5 * variance));
}

static polyad_pair_verdict judge_rotation(const pd_assessment *job, const side *first,
                                          const side *second, const pd_stretch_series *products,
                                          pd_pair_error *error) {
    const double own = fabs(non_gaussianity(first, first->slope));
    const double other = fabs(non_gaussianity(second, second->slope));
    pd_stretch_series errors;
    for (int64_t b = 0; b < job->count; b++)
        errors.sums[b] = (second->sign * second->excess.sums[b] -
                          first->sign * first->excess.sums[b] - other * products->sums[b]) /
                         (own + other);
    const double slope = first->sign * non_gaussianity(first, first->pair_slope) +
                         second->sign * non_gaussianity(second, second->pair_slope);
    return pd_judge_errors(job, &errors, slope / (own + other), error);
}

// The score is f = linear y + sign g(y), with E f(y) y = 1. Picard's outputs have scales of their
// own, at which `linear` is 1.
static double linear_part(const side *own) {
    return (1 - own->sign * own->own_product) / own->variance;
}

static polyad_pair_verdict judge_unmixing(const pd_assessment *job, const side *first,
                                          const side *second, const pd_stretch_series *products,
                                          pd_pair_error *error) {
    const double linear[] = {linear_part(first), linear_part(second)};
    const double variances = first->variance * second->variance;
    const double other = (linear[1] + second->sign * second->slope) * first->variance;
    const double determinant =
        (linear[0] + first->sign * first->slope) * second->variance * other - 1;
    const double in_units = sqrt(second->variance / first->variance) / determinant;
    pd_stretch_series errors;
    for (int64_t b = 0; b < job->count; b++)
        errors.sums[b] =
            in_units *
            (linear[1] * products->sums[b] + second->sign * second->scores.sums[b] -
             other * (linear[0] * products->sums[b] + first->sign * first->scores.sums[b]));
    const double slope = (linear[0] + first->sign * first->pair_slope) *
                             (linear[1] + second->sign * second->pair_slope) * variances -
                         1;
    return pd_judge_errors(job, &errors, slope / determinant, error);
}

typedef polyad_pair_verdict side_judge(const pd_assessment *job, const side *first,
                                       const side *second, const pd_stretch_series *products,
                                       pd_pair_error *error);

static polyad_pair_verdict judge(const pd_assessment *job, int64_t p, int64_t q,
                                 side_judge *judge_sides, pd_pair_error *error) {
    const side first = side_of(job, p, q);
    const side second = side_of(job, q, p);
    if (is_gaussian(job, &first, &second) && is_gaussian(job, &second, &first))
        return pd_verdict_within_noise(job, p, q);
    pd_stretch_series products;
    for (int64_t b = 0; b < job->count; b++)
        products.sums[b] = *pd_at(&job->stretches[b].products, p, q);
    return judge_sides(job, &first, &second, &products, error);
}

static polyad_pair_verdict judge_by_score(const pd_assessment *job, int64_t p, int64_t q,
                                          pd_pair_error *error) {
    if (pd_is_complex(job->stretches->sum.type))
        return pd_judge_by_complex_score(job, p, q, error);
    return judge(job, p, q, judge_rotation, error);
}

static polyad_pair_verdict judge_by_likelihood(const pd_assessment *job, int64_t p, int64_t q,
                                               pd_pair_error *error) {
    return judge(job, p, q, judge_unmixing, error);
}

bool pd_leak_by_score(const pd_assessment *job, int64_t p, int64_t q, pd_stretch_series *leak) {
    if (pd_is_complex(job->stretches->sum.type))
        return pd_leak_by_complex_score(job, p, q, leak);
    const pd_marginal *other = &job->marginals[q];
    const double factor = sqrt(other->variance / job->marginals[p].variance) /
                          (other->own_product - other->slope * other->variance);
    for (int64_t b = 0; b < job->count; b++) {
        const pd_stretch *sums = &job->stretches[b];
        leak->sums[b] = factor * (*pd_at(&sums->scores, q, p) -
                                  creal(other->score_mean) * *pd_at(&sums->sum, 0, p) -
                                  other->slope * *pd_at(&sums->products, q, p));
    }
    return true;
}

// Sources that repeat a value can be found exactly, and the last step of the fit then bounds the
// error.
static polyad_pair_verdict judge_by_density(const pd_assessment *job, int64_t p, int64_t q,
                                            pd_pair_error *error) {
    const polyad_pair_verdict verdict = judge(job, p, q, judge_unmixing, error);
    if (verdict == POLYAD_PAIR_TRUSTED)
        error->variance = fmax(error->variance, FINEST_FIGURE);
    return verdict;
}

const pd_estimating_equation PD_SCORE_EQUATION = {
    .uses_score = true, .describe = describe, .judge = judge_by_score, .leak = pd_leak_by_score};
const pd_estimating_equation PD_LIKELIHOOD_EQUATION = {.uses_score = true,
                                                       .describe = describe,
                                                       .judge = judge_by_likelihood,
                                                       .leak = pd_leak_by_score};
const pd_estimating_equation PD_FITTED_DENSITY_EQUATION = {.uses_score = true,
                                                           .fits_densities = true,
                                                           .describe = describe,
                                                           .judge = judge_by_density,
                                                           .leak = pd_leak_by_score};
