// The asymptotic variance of each pair's estimate. Write y_p = s_p + e s_q, k for the cumulants, r
// for the sample mean of s_p s_q*, and c_p for the sample cumulant with q once and otherwise p.
// Whitening fixes r, and all four methods solve k_p c_p = k_q c_q* (HOEVD: = -k_q c_q*). To first
// order, with the lower signs for HOEVD,
//
//     e = (k_p c_p -+ k_q c_q* - k_p^2 r) / (k_p^2 +- k_q^2),
//
// which is a mean over samples. Its variance is taken across stretches of them.
#include "ica/measures/measures.h"
#include "ica/model.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/scores.h"

#include <math.h>
#include <stdlib.h>

enum {
    FEWEST_STRETCHES = 16,
    MOST_STRETCHES = 48,
    FEWEST_SAMPLES = 200
};

static const double MOST_INTERFERENCE = 0.05; // above it, first order no longer holds

typedef struct {
    double variance, cumulant, cumulant_error;
    pd_scalar pseudo_variance, score_mean;
} marginal;

typedef struct {
    const polyad_ica_report *report;
    const pd_stretch *stretches;
    int64_t count;
    marginal *marginals;
} assessment;

// A quantity's sums over each stretch.
typedef struct {
    pd_scalar sums[MOST_STRETCHES];
} series;

typedef struct {
    pd_scalar mean;
    double variance; // of that mean
    bool is_steady;  // the stretches are nearly uncorrelated, and none rules the others
} estimate;

static estimate estimate_of(const assessment *job, const series *values) {
    const double samples = (double)job->report->samples;
    estimate result = {0};
    for (int64_t b = 0; b < job->count; b++)
        result.mean += values->sums[b] / samples;
    double squares = 0;
    double largest = 0;
    double neighbours = 0;
    pd_scalar previous = 0;
    for (int64_t b = 0; b < job->count; b++) {
        const pd_scalar excess = values->sums[b] - result.mean * (double)job->stretches[b].samples;
        squares += pd_squared_magnitude(excess);
        largest = fmax(largest, pd_squared_magnitude(excess));
        neighbours += creal(excess * conj(previous));
        previous = excess;
    }
    result.variance = squares / (samples * samples) * (double)job->count / (double)(job->count - 1);
    result.is_steady =
        largest <= 0.9 * squares && neighbours <= 3 / sqrt((double)job->count) * squares;
    return result;
}

// `field` is where a matrix lies in each stretch.
static estimate estimate_entry(const assessment *job, size_t field, int64_t p, int64_t q) {
    series values;
    for (int64_t b = 0; b < job->count; b++)
        values.sums[b] =
            pd_entry((const polyad_tensor *)((const char *)&job->stretches[b] + field), p, q);
    return estimate_of(job, &values);
}

#define ESTIMATE(job, matrix, p, q) estimate_entry(job, offsetof(pd_stretch, matrix), p, q)

// A stretch's share of c_p: the score less what a Gaussian's would be, times y_q*.
static pd_scalar cumulant_sum(const assessment *job, const pd_stretch *sums, int64_t p, int64_t q) {
    const marginal *own = &job->marginals[p];
    const pd_scalar centred =
        pd_entry(&sums->scores, p, q) - own->score_mean * conj(pd_entry(&sums->sum, 0, q));
    if (job->report->cumulant_order == 3)
        return centred;
    return centred - 2 * own->variance * pd_entry(&sums->products, p, q) -
           own->pseudo_variance * conj(pd_entry(&sums->unconjugated, p, q));
}

static void describe_marginal(const assessment *job, int64_t p) {
    const bool is_fourth = job->report->cumulant_order == 4;
    marginal *own = &job->marginals[p];
    *own = (marginal){creal(ESTIMATE(job, products, p, p).mean),
                      .pseudo_variance = ESTIMATE(job, unconjugated, p, p).mean,
                      ESTIMATE(job, score_sum, 0, p).mean};
    const double gaussian_part =
        is_fourth ? 2 * own->variance * own->variance + pd_squared_magnitude(own->pseudo_variance)
                  : 0;
    own->cumulant = creal(ESTIMATE(job, scores, p, p).mean) - gaussian_part;
    series influence; // on the cumulant of the standardized component
    for (int64_t b = 0; b < job->count; b++) {
        const pd_stretch *sums = &job->stretches[b];
        const double order = job->report->cumulant_order;
        influence.sums[b] = creal(pd_entry(&sums->scores, p, p) -
                                  order * own->score_mean * conj(pd_entry(&sums->sum, 0, p))) -
                            order / 2 * (own->cumulant + gaussian_part) / own->variance *
                                creal(pd_entry(&sums->products, p, p));
    }
    own->cumulant_error = sqrt(estimate_of(job, &influence).variance);
}

// Whether p's cumulant is within what a search over all directions would find in Gaussian noise.
// Its error there is a multiple of c_p's and of r's, which carry the pair's serial correlation;
// heavy tails inflate only the first.
static bool is_gaussian(const assessment *job, int64_t p, int64_t q) {
    const int order = job->report->cumulant_order;
    series cross;
    for (int64_t b = 0; b < job->count; b++)
        cross.sums[b] = cumulant_sum(job, &job->stretches[b], p, q);
    const double if_gaussian = (order == 4 ? 6 : 2) * pow(job->marginals[p].variance, order - 2) *
                               ESTIMATE(job, products, p, q).variance;
    const double error = sqrt(order * fmin(estimate_of(job, &cross).variance, if_gaussian));
    return fabs(job->marginals[p].cumulant) <=
           (4.5 + sqrt((double)job->report->cumulants.extent[0]) / 2) * error;
}

// How much the pair's own cross-cumulants, which independence makes 0, flatten its equation.
static double flattening_of(const assessment *job, int64_t p, int64_t q, double sign) {
    const marginal *first = &job->marginals[p];
    const marginal *second = &job->marginals[q];
    if (job->report->cumulant_order == 3)
        return 2 * creal(first->cumulant * ESTIMATE(job, scores, q, p).mean +
                         sign * second->cumulant * ESTIMATE(job, scores, p, q).mean);
    const double cross = creal(ESTIMATE(job, powers, p, q).mean) -
                         first->variance * second->variance -
                         pd_squared_magnitude(ESTIMATE(job, products, p, q).mean) -
                         pd_squared_magnitude(ESTIMATE(job, unconjugated, p, q).mean);
    return (pd_is_complex(job->stretches->sum.type) ? 2 : 3) *
           (first->cumulant + sign * second->cumulant) * cross;
}

static polyad_pair_verdict judge(const assessment *job, int64_t p, int64_t q,
                                 double *interference) {
    const marginal *first = &job->marginals[p];
    const marginal *second = &job->marginals[q];
    const double sign = job->report->method == POLYAD_ICA_HOEVD ? -1 : 1;
    const double slope =
        first->cumulant * first->cumulant + sign * second->cumulant * second->cumulant;
    if (is_gaussian(job, p, q) && is_gaussian(job, q, p))
        return POLYAD_PAIR_GAUSSIAN;
    const double gap = fabs(fabs(first->cumulant) - fabs(second->cumulant));
    if (sign < 0 && gap <= fmax(3 * hypot(first->cumulant_error, second->cumulant_error),
                                0.05 * fabs(first->cumulant)))
        return POLYAD_PAIR_EQUAL_CUMULANTS;
    series errors;
    for (int64_t b = 0; b < job->count; b++) {
        const pd_stretch *sums = &job->stretches[b];
        errors.sums[b] = (first->cumulant * cumulant_sum(job, sums, p, q) -
                          sign * second->cumulant * conj(cumulant_sum(job, sums, q, p)) -
                          first->cumulant * first->cumulant * pd_entry(&sums->products, p, q)) /
                         slope;
    }
    const estimate error = estimate_of(job, &errors);
    const double stiffness = 1 - flattening_of(job, p, q, sign) / slope;
    *interference = error.variance / (stiffness * stiffness);
    if (job->report->samples < FEWEST_SAMPLES || !error.is_steady)
        return POLYAD_PAIR_UNSTEADY;
    if (!(fabs(stiffness - 1) < 0.5))
        return POLYAD_PAIR_DEPENDENT;
    return *interference <= MOST_INTERFERENCE ? POLYAD_PAIR_TRUSTED : POLYAD_PAIR_TOO_MIXED;
}

// The filters that cancel the other sources, whichever beamformer the model has.
static polyad_status cancelling_filters(pd_scope *scope, const polyad_ica *model,
                                        polyad_tensor *filters) {
    const int64_t n = model->unmixing.extent[0];
    const polyad_tensor leakage = pd_scope_matrix(scope, model->unmixing.type, n, n);
    const polyad_tensor inverse = pd_scope_matrix(scope, model->unmixing.type, n, n);
    *filters = pd_scope_matrix(scope, model->unmixing.type, n, model->unmixing.extent[1]);
    PD_TRY(scope->status);
    PD_TRY(pd_matmul(&model->unmixing, &model->mixing, &leakage));
    PD_TRY(pd_left_inverse("unmixing times mixing", &leakage, &inverse));
    return pd_matmul(&inverse, &model->unmixing, filters);
}

polyad_status polyad_ica_assess(const polyad_ica *model, const polyad_source *source,
                                polyad_ica_trust *trust) {
    PD_REQUIRE_POINTER(trust);
    PD_TRY(pd_check_model(model));
    PD_TRY(pd_check_source(source));
    const polyad_ica_report *report = &model->report;
    PD_REQUIRE(report->samples > 1, "a loaded model does not say how it was fitted");
    PD_REQUIRE(pd_channels(source) == model->mean.extent[0] &&
                   pd_double_type(source->samples.type) == model->mean.type &&
                   (source->read || source->samples.extent[0] == report->samples),
               "these are not the samples that the model was fitted to");
    const int64_t n = model->unmixing.extent[0];
    const int64_t count = pd_min(
        pd_max((int64_t)sqrt((double)report->samples) / 2, FEWEST_STRETCHES), MOST_STRETCHES);
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor filters;
    pd_stretch *stretches = NULL;
    marginal *marginals = pd_scope_array(&scope, n, sizeof *marginals);
    PD_TRY(cancelling_filters(&scope, model, &filters));
    PD_TRY(pd_score_stretches(
        &scope, &(pd_feed){source, model->mean.data, NULL, &filters, false, report->samples},
        report->cumulant_order, count, &stretches));
    const assessment job = {report, stretches, count, marginals};
    for (int64_t p = 0; p < n; p++) {
        describe_marginal(&job, p);
        if (!isfinite(marginals[p].cumulant))
            return PD_FAIL(POLYAD_ERROR_DATA, "the samples are not finite");
    }
    PD_AUTO(polyad_ica_trust) found = {.verdicts = calloc((size_t)(n * n), sizeof *found.verdicts)};
    if (!found.verdicts)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "cannot allocate the verdicts");
    PD_TRY(polyad_tensor_new(POLYAD_F64, 2, (int64_t[]){n, n}, &found.interference));
    for (int64_t p = 0; p < n; p++) {
        for (int64_t q = p + 1; q < n; q++) {
            const polyad_pair_verdict forward = judge(&job, p, q, pd_at(&found.interference, p, q));
            const polyad_pair_verdict backward =
                judge(&job, q, p, pd_at(&found.interference, q, p));
            found.verdicts[p * n + q] = found.verdicts[q * n + p] = forward ? forward : backward;
            if (forward || backward)
                *pd_at(&found.interference, p, q) = *pd_at(&found.interference, q, p) = NAN;
        }
    }
    PD_HAND_OVER(found, trust);
    return POLYAD_OK;
}

const char *polyad_pair_verdict_name(polyad_pair_verdict verdict) {
    static const char *const NAMES[] = {"trusted",   "gaussian",  "equal cumulants",
                                        "too mixed", "dependent", "unsteady"};
    return (unsigned)verdict <= POLYAD_PAIR_UNSTEADY ? NAMES[verdict] : "unknown";
}

void polyad_ica_trust_free(polyad_ica_trust *trust) {
    if (trust) {
        polyad_tensor_free(&trust->interference);
        free(trust->verdicts);
        trust->verdicts = NULL;
    }
}
