// A source of power p adds p to the covariance but only p^(N/2) to the cumulant, so the covariance
// shows sources that the cumulant cannot place. What no powers of the vectors explain of it, nor
// white noise on the channels, is
//
//     e = Q' vec(1),   for a basis Q of the symmetric matrices orthogonal to theirs.
//
// Without a further source, e is the mean of each sample's influence on it, directly and through
// the vectors. The scatter of those gives a chi-squared test of overidentification.
#include "ica/separation/mixing_vectors.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"
#include "tensor/samples/contraction.h"
#include "tensor/samples/moments.h"
#include "tensor/samples/workers.h"

#include <math.h>
#include <string.h>

enum {
    MOST_DIRECTIONS = 16,
    // Influences are summed over runs of samples, which is cheap and allows for their correlation.
    FEWEST_RUNS = 200,
    RUNS_PER_FREEDOM = 10
};

static const double SIGNIFICANT = 3; // standard deviations
static const double LEAST_RATIO = 2; // of the statistic to its mean

// A run's sums are its count, vec(z z'), and the cumulant's influence contracted with each vector.
typedef struct {
    const pd_mixing_vectors *vectors;
    int64_t n, pairs, run;
    polyad_tensor a, second, third; // rows of a_r, E[(a_r' z) z] and E[(a_r' z)^2 z]
    double *offsets, *slopes;       // in a_r' z, of the factor of z in the influence
    polyad_tensor map;              // from the sums to the count and the influence on e
    double *sums, *influence;
    polyad_tensor scatter;
} misfit_test;

// Adds vec(x y' + y x') times half the factor. Entries off the diagonal count twice in its norm.
static void add_product(int64_t n, double factor, const double *x, const double *y, double *out) {
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j < i; j++)
            *out++ += factor * M_SQRT1_2 * (x[i] * y[j] + x[j] * y[i]);
        *out++ += factor * x[i] * y[i];
    }
}

// The rows of `basis` get the matrices that are explained, and then Q'.
static polyad_status fill_basis(const pd_sample_view *view, const misfit_test *test,
                                const polyad_tensor *basis) {
    const int64_t count = test->a.extent[0];
    pd_fill(0, basis);
    for (int64_t r = 0; r < count; r++)
        add_product(test->n, 1, pd_at(&test->a, r, 0), pd_at(&test->a, r, 0), pd_at(basis, r, 0));
    for (int64_t c = 0; c < view->projection->extent[1]; c++) {
        double column[MOST_DIRECTIONS];
        for (int64_t i = 0; i < test->n; i++)
            column[i] = *pd_at(view->projection, i, c) *
                        (view->scale ? view->scale[c] / view->scale[0] : 1);
        add_product(test->n, 1, column, column, pd_at(basis, count, 0));
    }
    const polyad_tensor all = pd_transposed(basis);
    const polyad_tensor explained = pd_range(&all, 1, 0, count + 1);
    return pd_orthogonal_basis(&explained, &all);
}

// A change dC of the cumulant moves the w_r a_r by (J'J)^-1 J' dC.
static polyad_status fill_map(const misfit_test *test, const polyad_tensor *q) {
    const polyad_cp_model *terms = &test->vectors->terms;
    const int64_t n = test->n;
    const int64_t parameters = n * test->a.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor curvature = pd_scope_matrix(&scope, POLYAD_F64, parameters, parameters);
    const polyad_tensor changes = pd_scope_matrix(&scope, POLYAD_F64, parameters, test->pairs);
    const polyad_tensor effects = pd_scope_matrix(&scope, POLYAD_F64, parameters, q->extent[0]);
    PD_TRY(scope.status);
    pd_fill(0, &changes);
    for (int64_t j = 0; j < parameters; j++) {
        const int64_t r = j / n;
        double axis[MOST_DIRECTIONS] = {0};
        axis[j % n] =
            ((double *)test->vectors->powers.data)[r] / ((double *)terms->weights.data)[r];
        add_product(n, -2.0 * terms->order, axis, pd_at(&test->a, r, 0), pd_at(&changes, j, 0));
    }
    pd_fill(0, &test->map);
    *pd_at(&test->map, 0, 0) = 1;
    const polyad_tensor rows = pd_range(&test->map, 0, 1, q->extent[0]);
    const polyad_tensor direct = pd_range(&rows, 1, 1, test->pairs);
    const polyad_tensor indirect = pd_range(&rows, 1, 1 + test->pairs, parameters);
    const polyad_tensor solution = pd_transposed(&indirect);
    pd_copy(q, &direct);
    pd_mixing_vectors_curvature(test->vectors, &curvature);
    PD_TRY(pd_matmul_adjoint(&changes, q, &effects));
    return pd_least_squares(&curvature, &effects, &solution);
}

static polyad_status take_moments(const pd_sample_view *view, const misfit_test *test) {
    const polyad_cp_model *terms = &test->vectors->terms;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor images = pd_scope_copy(&scope, POLYAD_F64, terms->factors);
    const polyad_tensor covariance = pd_scope_matrix(&scope, POLYAD_F64, test->n, test->n);
    PD_TRY(scope.status);
    PD_TRY(pd_covariance(view, &covariance));
    PD_TRY(pd_matmul(&test->a, &covariance, &test->second));
    pd_fill(0, &images);
    if (terms->order == 4)
        PD_TRY(pd_contract_moment(view, 3, terms->factors, &images));
    const polyad_tensor rows = pd_transposed(&images);
    pd_copy(&rows, &test->third);
    for (int64_t r = 0; r < test->a.extent[0]; r++) {
        const double *a = pd_at(&test->a, r, 0);
        const double variance = pd_real_dot(test->n, a, pd_at(&test->second, r, 0));
        test->slopes[r] = terms->order == 4 ? 3 * variance : 0;
        test->offsets[r] =
            terms->order == 4 ? pd_real_dot(test->n, a, pd_at(&test->third, r, 0)) : variance;
    }
    return POLYAD_OK;
}

// The influence of z on C contracted with a_r, but for a constant.
static void add_sample(const misfit_test *test, const double *z) {
    const int64_t n = test->n;
    const int order = test->vectors->terms.order;
    test->sums[0]++;
    add_product(n, 1, z, z, test->sums + 1);
    for (int64_t r = 0; r < test->a.extent[0]; r++) {
        const double *a = pd_at(&test->a, r, 0);
        const double *second = pd_at(&test->second, r, 0);
        const double *third = pd_at(&test->third, r, 0);
        double *sums = test->sums + 1 + test->pairs + r * n;
        double s = 0;
        for (int64_t i = 0; i < n; i++)
            s += a[i] * z[i];
        const double power = order == 4 ? s * s : s;
        const double factor = (power - test->slopes[r]) * s - test->offsets[r];
        for (int64_t i = 0; i < n; i++)
            sums[i] += factor * z[i] - (order - 1) * (power * second[i] + s * third[i]);
    }
}

static polyad_status add_block(void *context, const pd_block *block, int lane) {
    (void)lane;
    const misfit_test *test = context;
    const int64_t size = test->map.extent[1];
    for (int64_t first = 0; first < block->rows; first += test->run) {
        memset(test->sums, 0, (size_t)size * sizeof *test->sums);
        for (int64_t t = first; t < pd_min(first + test->run, block->rows); t++)
            add_sample(test, (const double *)block->data + t * block->stride);
        for (int64_t i = 0; i < test->map.extent[0]; i++) {
            test->influence[i] = pd_real_dot(size, pd_at(&test->map, i, 0), test->sums);
            for (int64_t j = 0; j <= i; j++)
                *pd_at(&test->scatter, i, j) += test->influence[i] * test->influence[j];
        }
    }
    return POLYAD_OK;
}

// The count's row and column in the scatter take out the influences' mean.
static pd_misfit_verdict judge(const misfit_test *test, const polyad_tensor *q, double samples) {
    const double freedom = (double)q->extent[0];
    double *sum = test->sums; // of the influences: e times the samples
    memset(sum, 0, (size_t)(1 + q->extent[0]) * sizeof *sum);
    for (int64_t k = 0; k < q->extent[0]; k++)
        for (int64_t i = 0; i < test->n; i++)
            sum[1 + k] += samples * *pd_at(q, k, i * (i + 3) / 2);
    memcpy(test->influence, sum, (size_t)(1 + q->extent[0]) * sizeof *sum);
    if (!pd_solve_positive(&test->scatter, test->influence))
        return PD_MISFIT_UNTESTED;
    const double ratio = pd_real_dot(1 + q->extent[0], sum, test->influence) / freedom *
                         (1 - freedom * (double)test->run / samples);
    const double variance = 2 / (9 * freedom); // of the ratio's cube root, which is nearly normal
    return ratio > LEAST_RATIO && cbrt(ratio) > 1 - variance + SIGNIFICANT * sqrt(variance)
               ? PD_MISFIT_SIGNIFICANT
               : PD_MISFIT_BY_CHANCE;
}

polyad_status pd_test_misfit(const pd_sample_view *whitened, pd_mixing_vectors *vectors) {
    pd_sample_view view = *whitened;
    view.is_single = view.projects_in_single = false;
    const int64_t n = vectors->terms.factors->extent[0];
    const int64_t count = pd_vector_count(vectors);
    const int64_t pairs = n * (n + 1) / 2;
    const int64_t freedom = pairs - count - 1;
    const int64_t run = view.expected_samples / pd_max(FEWEST_RUNS, RUNS_PER_FREEDOM * freedom);
    if (n > MOST_DIRECTIONS || freedom < 1 || run < 1 ||
        ((double *)vectors->terms.weights.data)[count - 1] == 0)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    const pd_schedule schedule = {.lanes = 1, .block_rows = pd_pass_schedule(&view, 0).block_rows};
    const polyad_tensor rows = pd_transposed(vectors->terms.factors);
    const polyad_tensor basis = pd_scope_matrix(&scope, POLYAD_F64, pairs, pairs);
    misfit_test test = {.vectors = vectors,
                        .n = n,
                        .pairs = pairs,
                        .run = pd_min(run, schedule.block_rows),
                        .a = pd_scope_matrix(&scope, POLYAD_F64, count, n),
                        .second = pd_scope_matrix(&scope, POLYAD_F64, count, n),
                        .third = pd_scope_matrix(&scope, POLYAD_F64, count, n),
                        .offsets = pd_scope_array(&scope, count, sizeof(double)),
                        .slopes = pd_scope_array(&scope, count, sizeof(double)),
                        .map =
                            pd_scope_matrix(&scope, POLYAD_F64, 1 + freedom, 1 + pairs + count * n),
                        .sums = pd_scope_array(&scope, 1 + pairs + count * n, sizeof(double)),
                        .influence = pd_scope_array(&scope, 1 + freedom, sizeof(double)),
                        .scatter = pd_scope_matrix(&scope, POLYAD_F64, 1 + freedom, 1 + freedom)};
    PD_TRY(scope.status);
    pd_copy(&rows, &test.a);
    pd_fill(0, &test.scatter);
    PD_TRY(fill_basis(&view, &test, &basis));
    const polyad_tensor q = pd_range(&basis, 0, count + 1, freedom);
    PD_TRY(fill_map(&test, &q));
    PD_TRY(take_moments(&view, &test));
    PD_TRY(pd_pass(&view, schedule, add_block, &test, NULL));
    PD_TRY(pd_sum_across(view.source, test.scatter.data, (1 + freedom) * (1 + freedom)));
    vectors->verdict = judge(&test, &q, (double)view.expected_samples);
    return POLYAD_OK;
}
