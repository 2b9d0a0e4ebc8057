// Of m white outputs z, the vector E |z|^2 z holds their sources' skewnesses, and the matrix
// E |z|^2 z z' has m + 2 plus their kurtoses as eigenvalues, however they are mixed. Its trace is
// Mardia's kurtosis, in which opposite signs cancel; the spread of the eigenvalues shows those. For
// T Gaussian samples the trace has the mean m (m + 2) (T - 1) / (T + 1). The variances are about
// 8 m (m + 2) / T for it, 2 (m + 2) / T in the vector and 2 (m + 4) / T off the diagonal.
#include "ica/whitening/gaussian_floor.h"

#include "tensor/linalg/matrix.h"
#include "tensor/samples/workers.h"

#include <math.h>

static const double MOST_SCORE = 3.5; // standard deviations

typedef struct {
    int64_t outputs, size;
    double *sums; // for each lane: the vector, then the rows of the matrix up to its diagonal
} weighted_moments;

static polyad_status add_block(void *context, const pd_block *block, int lane) {
    const weighted_moments *job = context;
    const int64_t m = job->outputs;
    for (int64_t t = 0; t < block->rows; t++) {
        const double *z = (const double *)block->data + t * block->stride;
        const double square = pd_real_dot(m, z, z);
        double *vector = job->sums + lane * job->size;
        double *row = vector + m;
        pd_real_combine(m, square, z, 1, vector, vector);
        for (int64_t i = 0; i < m; row += ++i)
            pd_real_combine(i + 1, square * z[i], z, 1, row, row);
    }
    return POLYAD_OK;
}

// The cube root of a chi-squared value is about Gaussian.
static double chi_squared_score(double value, double degrees) {
    const double variance = 2 / (9 * degrees);
    return (cbrt(value / degrees) - 1 + variance) / sqrt(variance);
}

polyad_status pd_is_gaussian_floor(const pd_sample_view *view, double for_squares, double for_cubes,
                                   bool *is_gaussian) {
    const int64_t outputs = pd_view_width(view);
    const bool is_complex = pd_is_complex(view->projection->type);
    const int64_t size = outputs * (outputs + 3) / 2;
    const pd_schedule schedule = pd_pass_schedule(view, (double)size / 2);
    PD_AUTO(pd_scope) scope = {0};
    double *sums = pd_scope_zeros(&scope, schedule.lanes * size, sizeof *sums);
    weighted_moments job = {.outputs = outputs, .size = size, .sums = sums};
    int64_t samples = 0;
    PD_TRY(scope.status);
    PD_TRY(pd_pass(view, schedule, add_block, &job, &samples));
    for (int lane = 1; lane < schedule.lanes; lane++)
        pd_real_combine(size, 1, sums + lane * size, 1, sums, sums);
    PD_TRY(pd_sum_across(view->source, sums, size));
    // Complex outputs count as their parts, which have half the variance.
    for (int64_t i = 0; i < size; i++)
        sums[i] *= (!is_complex ? 1 : i < outputs ? sqrt(8) : 4) / (double)samples;
    double trace = 0;
    double squares = 0;
    const double *row = sums + outputs;
    for (int64_t i = 0; i < outputs; row += ++i) {
        trace += row[i];
        squares += 2 * pd_real_dot(i, row, row) + row[i] * row[i];
    }
    const double m = (double)outputs;
    const double expected = m * (m + 2) * (for_squares - 1) / (for_squares + 1);
    const double skew = for_cubes * pd_real_dot(outputs, sums, sums) / (2 * (m + 2));
    const double spread = for_cubes * (squares - trace * trace / m) / (4 * (m + 4));
    // The trace's bound ignores serial correlation, which would excuse slow waves. Complex parts
    // are
    // not quite white, which would pass for a spread.
    *is_gaussian = fabs(trace - expected) < MOST_SCORE * sqrt(8 * m * (m + 2) / (double)samples) &&
                   chi_squared_score(skew, m) < MOST_SCORE &&
                   (is_complex || chi_squared_score(spread, (m + 2) * (m - 1) / 2) < MOST_SCORE);
    return POLYAD_OK;
}
