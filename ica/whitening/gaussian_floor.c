// Of m white outputs z, the vector E |z|^2 z holds their sources' skewnesses, and the matrix
// E |z|^2 z z' has m + 2 plus their kurtoses as eigenvalues, however they are mixed. Its trace is
// Mardia's kurtosis, in which opposite signs cancel; the spread of the eigenvalues shows those. For
// T Gaussian samples the trace has the mean m (m + 2) (T - 1) / (T + 1). The variances are about
// 8 m (m + 2) / T for it, 2 (m + 2) / T in the vector and 2 (m + 4) / T off the diagonal. Complex
// outputs count as their m parts, and the mean then has T in place of T + 1.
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

// The squared norm of the matrix, from its rows up to the diagonal.
static double real_squares(const double *row, int64_t m) {
    double squares = 0;
    for (int64_t i = 0; i < m; row += ++i)
        squares += 2 * pd_real_dot(i, row, row) + row[i] * row[i];
    return squares;
}

// That of its Hermitian part alone. The rest holds the chance correlations of real with imaginary
// parts, which whitening leaves and which would pass for a spread.
static double hermitian_squares(const double *rows, int64_t m) {
    double squares = 0;
    for (int64_t i = 0; i < m; i += 2) {
        const double *real = rows + i * (i + 1) / 2;
        const double *imaginary = real + i + 1;
        for (int64_t j = 0; j < i; j += 2)
            squares += pow(real[j] + imaginary[j + 1], 2) + pow(imaginary[j] - real[j + 1], 2);
        squares += pow(real[i] + imaginary[i + 1], 2) / 2;
    }
    return squares;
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
    // The parts of complex outputs have half the variance.
    for (int64_t i = 0; i < size; i++)
        sums[i] *= (!is_complex ? 1 : i < outputs ? sqrt(8) : 4) / (double)samples;
    double trace = 0;
    const double *row = sums + outputs;
    for (int64_t i = 0; i < outputs; row += ++i)
        trace += row[i];
    const double squares = (is_complex ? hermitian_squares : real_squares)(sums + outputs, outputs);
    const double m = (double)outputs;
    const double expected = m * (m + 2) * (for_squares - 1) / (for_squares + !is_complex);
    const double skew = for_cubes * pd_real_dot(outputs, sums, sums) / (2 * (m + 2));
    const double spread = for_cubes * (squares - trace * trace / m) / (4 * (m + 4));
    const double degrees = is_complex ? m * m / 4 - 1 : (m + 2) * (m - 1) / 2;
    // The trace's bound ignores serial correlation, which would excuse slow waves.
    *is_gaussian = fabs(trace - expected) < MOST_SCORE * sqrt(8 * m * (m + 2) / (double)samples) &&
                   chi_squared_score(skew, m) < MOST_SCORE &&
                   (degrees == 0 || chi_squared_score(spread, degrees) < MOST_SCORE);
    return POLYAD_OK;
}
