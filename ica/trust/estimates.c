// Means, with their variances across stretches of samples.
#include "ica/trust/assessment.h"

enum {
    FEWEST_SAMPLES = 200
};

pd_estimate pd_estimate_of(const pd_assessment *job, const pd_stretch_series *values) {
    const double samples = (double)job->report->samples;
    pd_estimate result = {0};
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

pd_estimate pd_estimate_entry(const pd_assessment *job, size_t field, int64_t p, int64_t q) {
    pd_stretch_series values;
    for (int64_t b = 0; b < job->count; b++)
        values.sums[b] =
            pd_entry((const polyad_tensor *)((const char *)&job->stretches[b] + field), p, q);
    return pd_estimate_of(job, &values);
}

polyad_pair_verdict pd_judge_errors(const pd_assessment *job, const pd_stretch_series *errors,
                                    double stiffness, pd_pair_error *error) {
    for (int64_t b = 0; b < job->count; b++)
        error->shares.sums[b] = errors->sums[b] / stiffness;
    const pd_estimate estimate = pd_estimate_of(job, errors);
    error->variance = estimate.variance / (stiffness * stiffness);
    if (job->report->samples < FEWEST_SAMPLES || !estimate.is_steady)
        return POLYAD_PAIR_UNSTEADY;
    return fabs(stiffness - 1) < 0.5 ? POLYAD_PAIR_TRUSTED : POLYAD_PAIR_DEPENDENT;
}
