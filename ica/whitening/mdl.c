#include "ica/whitening/mdl.h"

#include "tensor/base/integers.h"

#include <math.h>

// Ratios of neighbouring variances.
static const double SURE_RATIO = 2.5;
static const double LEAST_RATIO = 1.2;
static const double LEAST_ROUGH_RATIO = 2;

// Minimum description length (Wax and Kailath 1985): the k that minimizes
// T (n - k) log(a / g) + k (2n - k) log(T) / 2, with a and g the arithmetic and geometric means of
// the n - k smallest variances. Real samples have k more parameters.
int64_t pd_count_by_mdl(const pd_scree *scree, int64_t least) {
    const int64_t n = scree->count;
    int64_t best = least;
    double shortest = INFINITY;
    double sum = 0;
    double sum_of_logs = 0;
    for (int64_t k = n - 1; k >= least; k--) {
        const double rest = (double)(n - k);
        sum += scree->variances[k];
        sum_of_logs += log(scree->variances[k]);
        const double length =
            scree->samples * (rest * log(sum / rest) - sum_of_logs) +
            (double)(k * (2 * n - k + !scree->is_complex)) * log(scree->samples) / 2;
        if (length <= shortest) {
            shortest = length;
            best = k;
        }
    }
    return best;
}

// Whether the m variances after the first k spread no more than those of white noise would: there
// T m (mean of squares / square of mean - 1) / 2 is about chi-squared, with m^2 / 2 degrees.
static bool is_level(const pd_scree *scree, int64_t k) {
    const double m = (double)(scree->count - k);
    double sum = 0;
    double squares = 0;
    for (int64_t i = k; i < scree->count; i++) {
        sum += scree->variances[i] / scree->variances[k];
        squares += pow(scree->variances[i] / scree->variances[k], 2);
    }
    const double degrees = scree->is_complex ? m * m - 1 : (m + 2) * (m - 1) / 2;
    const double spread =
        scree->samples * m * (m * squares / (sum * sum) - 1) / (scree->is_complex ? 1 : 2);
    return m >= 3 && spread < 1.2 * degrees + 7 * sqrt(2 * degrees);
}

static double gap_after(const pd_scree *scree, int64_t k) {
    return log(scree->variances[k - 1] / scree->variances[k]);
}

// Whether the gap after the first k is far wider than those in the upper half of what follows.
static bool stands_out(const pd_scree *scree, int64_t k) {
    const int64_t end = pd_min(scree->count, k + pd_max(6, (scree->count - k) / 2));
    double widest = 0;
    for (int64_t i = k + 1; i < end; i++)
        widest = fmax(widest, gap_after(scree, i));
    const double gap = gap_after(scree, k);
    return end - k >= 3 && gap > (gap > log(SURE_RATIO) ? 2 : 3) * widest &&
           gap > log(scree->is_rough ? LEAST_ROUGH_RATIO : LEAST_RATIO);
}

// Noise that is correlated over the channels has a sloping floor, down which MDL counts on.
pd_count_basis pd_confirm_count(const pd_scree *scree, int64_t *count) {
    if (*count == 0 || *count >= scree->count)
        return PD_COUNT_PLAIN;
    const int64_t rest = scree->count - *count;
    const bool is_white = !scree->is_rough && is_level(scree, *count);
    // Against a few others, a narrow gap can stand out by chance.
    const double gap = gap_after(scree, *count);
    if (gap > log(SURE_RATIO) ||
        (stands_out(scree, *count) && (rest >= 8 || (is_white && gap > log(SURE_RATIO) / 2))))
        return PD_COUNT_PLAIN;
    for (int64_t k = *count - 1; k > 0; k--) {
        // The foot of a slope is level too, but is less than half of it.
        if (stands_out(scree, k) && (!is_white || *count - k > rest)) {
            *count = k;
            return PD_COUNT_AT_GAP;
        }
        if (gap_after(scree, k) > log(SURE_RATIO))
            break;
    }
    return is_white ? PD_COUNT_PLAIN : PD_COUNT_DOUBTFUL;
}

bool pd_has_plain_floor(const pd_scree *scree, int64_t count, int64_t fewest) {
    return count > 0 && scree->count - count >= fewest && is_level(scree, count) &&
           gap_after(scree, count) > log(SURE_RATIO);
}
