// The asymptotic variance of a pair's estimate by complex FastICA. Write y_p = s_p + e s_q, f for
// the score, a and b for its mean slopes by y and by y*, r for the sample mean of s_p s_q*, and
// c_pq for that of (f(s_p) - a s_p - b s_p*) s_q*. With k_p = c_pp and u_p its phase,
//
//     e = (u_p* c_pq - u_q c_qp* - |k_p| r) / (|k_p| + |k_q|).
#include "ica/trust/assessment.h"

// One component p of a pair, with its partner q.
typedef struct {
    double size;              // |k_p|
    double pair_size;         // the same, with the slope a weighted by |y_q|^2
    pd_stretch_series excess; // of u_p* c_pq
} side;

static side side_of(const pd_assessment *job, int64_t p, int64_t q) {
    const pd_marginal *marginal = &job->marginals[p];
    const pd_scalar twist = PD_ESTIMATE(job, twist_sum, 0, p).mean;
    const pd_scalar k = marginal->own_product - marginal->slope * marginal->variance -
                        twist * conj(PD_ESTIMATE(job, unconjugated, p, p).mean);
    const pd_scalar turn = k == 0 ? 1 : conj(k) / cabs(k);
    const double pair_slope =
        creal(PD_ESTIMATE(job, powers, p, q).mean) / job->marginals[q].variance;
    side own = {.size = cabs(k),
                .pair_size = cabs(k) - creal(turn) * (pair_slope - marginal->slope)};
    for (int64_t b = 0; b < job->count; b++) {
        const pd_stretch *sums = &job->stretches[b];
        own.excess.sums[b] = turn * (pd_entry(&sums->scores, p, q) -
                                     marginal->score_mean * conj(pd_entry(&sums->sum, 0, q)) -
                                     marginal->slope * pd_entry(&sums->products, p, q) -
                                     twist * conj(pd_entry(&sums->unconjugated, p, q)));
    }
    return own;
}

// For Gaussian samples k's variance is 2 to 5 times c's, the most where they are not circular.
static bool is_gaussian(const pd_assessment *job, const side *own) {
    return pd_is_within_noise(job, own->size,
                              sqrt(4.5 * pd_estimate_of(job, &own->excess).variance));
}

polyad_pair_verdict pd_judge_by_complex_score(const pd_assessment *job, int64_t p, int64_t q,
                                              pd_pair_error *error) {
    const side first = side_of(job, p, q);
    const side second = side_of(job, q, p);
    if (is_gaussian(job, &first) && is_gaussian(job, &second))
        return pd_verdict_within_noise(job, p, q);
    const double slope = first.size + second.size;
    pd_stretch_series errors;
    for (int64_t b = 0; b < job->count; b++)
        errors.sums[b] = (first.excess.sums[b] - conj(second.excess.sums[b]) -
                          first.size * pd_entry(&job->stretches[b].products, p, q)) /
                         slope;
    return pd_judge_errors(job, &errors, (first.pair_size + second.pair_size) / slope, error);
}

bool pd_leak_by_complex_score(const pd_assessment *job, int64_t p, int64_t q,
                              pd_stretch_series *leak) {
    const side other = side_of(job, q, p);
    for (int64_t b = 0; b < job->count; b++)
        leak->sums[b] = conj(other.excess.sums[b]) / other.size;
    return true;
}
