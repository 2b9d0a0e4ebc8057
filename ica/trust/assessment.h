// What the judges of a pair of components share.
#pragma once

#include "ica/density/spline.h"
#include "ica/trust/equation.h"

#include <math.h>
#include <stddef.h>

enum {
    PD_MOST_STRETCHES = 48
};

// What one component shows on its own, with f the score.
typedef struct {
    double variance;
    pd_scalar score_mean;
    double cumulant, cumulant_error; // for the cumulants' equations, like the next
    pd_scalar pseudo_variance;
    double own_product, slope; // for the scores': E f(y) y and E f'(y)
} pd_marginal;

struct pd_assessment {
    const polyad_ica_report *report;
    const int64_t *members; // the report's number for each component here
    const pd_stretch *stretches;
    int64_t count;
    pd_marginal *marginals;
    const pd_spline_density *densities; // if the equation fits them
};

// A quantity's sums over each stretch.
struct pd_stretch_series {
    pd_scalar sums[PD_MOST_STRETCHES];
};

// The error e in y_p = s_p + e s_q that sampling causes.
struct pd_pair_error {
    pd_stretch_series shares;
    double variance;
};

typedef struct {
    pd_scalar mean;
    double variance; // of that mean
    bool is_steady;  // the stretches are nearly uncorrelated, and none rules the others
} pd_estimate;

pd_estimate pd_estimate_of(const pd_assessment *job, const pd_stretch_series *values);

// `field` is where a matrix lies in each stretch.
pd_estimate pd_estimate_entry(const pd_assessment *job, size_t field, int64_t p, int64_t q);

#define PD_ESTIMATE(job, matrix, p, q) pd_estimate_entry(job, offsetof(pd_stretch, matrix), p, q)

// Whether a non-Gaussianity is within what a search over all directions would find in noise.
// The error is itself an estimate from few stretches, so Student's wider tails apply.
static inline bool pd_is_within_noise(const pd_assessment *job, double value, double error) {
    return fabs(value) <= (4.5 + sqrt((double)job->report->cumulants.extent[0]) / 2) *
                              (1 + 3 / (double)job->count) * error;
}

// For a pair that is within the noise: a large cumulant says that the noise is wide, not that the
// components are Gaussian.
static inline polyad_pair_verdict pd_verdict_within_noise(const pd_assessment *job, int64_t p,
                                                          int64_t q) {
    const double *cumulants = job->report->cumulants.data;
    return fmax(fabs(cumulants[job->members[p]]), fabs(cumulants[job->members[q]])) < 1
               ? POLYAD_PAIR_GAUSSIAN
               : POLYAD_PAIR_UNSTEADY;
}

// Judges a pair by the stretches' shares of its error. The stiffness is the slope of its equations
// over what independence would make it.
polyad_pair_verdict pd_judge_errors(const pd_assessment *job, const pd_stretch_series *errors,
                                    double stiffness, pd_pair_error *error);

// PD_SCORE_EQUATION's judge of complex components.
polyad_pair_verdict pd_judge_by_complex_score(const pd_assessment *job, int64_t p, int64_t q,
                                              pd_pair_error *error);

// The leak of an equation that is written in a score, and its complex case.
bool pd_leak_by_score(const pd_assessment *job, int64_t p, int64_t q, pd_stretch_series *leak);
bool pd_leak_by_complex_score(const pd_assessment *job, int64_t p, int64_t q,
                              pd_stretch_series *leak);
