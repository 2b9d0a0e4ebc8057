#include "tensor/samples/complex_scores.h"

#include "tensor/linalg/matrix.h"
#include "tensor/linalg/real_form.h"
#include "tensor/samples/moments.h"

#include <math.h>

static const double LEAST_SQUARE = 1e-10; // below it h is as at 0, and dividing would lose digits

polyad_status pd_both_covariances(const pd_sample_view *view, const polyad_tensor *covariance,
                                  const polyad_tensor *pseudo_covariance) {
    const int64_t width = pd_view_width(view);
    PD_AUTO(pd_scope) scope = {0};
    double *packed = pd_scope_array(&scope, width * (width + 1) / 2, sizeof *packed);
    const polyad_tensor parts = pd_scope_matrix(&scope, POLYAD_F64, width, width);
    PD_TRY(scope.status);
    PD_TRY(pd_moments(view, &(pd_series){.of_order[2] = packed}));
    for (int64_t i = 0; i < width; i++)
        for (int64_t j = i; j < width; j++)
            *pd_at(&parts, i, j) = *pd_at(&parts, j, i) = 2 * *packed++;
    pd_complex_form(&parts, covariance);
    for (int64_t i = 0; i < width; i++) // conjugates the second factor
        for (int64_t j = 1; j < width; j += 2)
            *pd_at(&parts, i, j) *= -1;
    pd_complex_form(&parts, pseudo_covariance);
    return POLYAD_OK;
}

// The rows past the block's take the kernel's sums, which are not needed.
pd_radial_factors pd_radial_factors_new(pd_scope *scope, pd_score score, int64_t rows,
                                        int64_t channels) {
    const int64_t stride = pd_block_stride(channels, false);
    pd_radial_factors factors = {.score = score, .channels = channels};
    rows += PD_SCORE_SUMS;
    factors.h = polyad_matrix_view(POLYAD_F64, pd_scope_zeros(scope, rows * stride, sizeof(double)),
                                   rows, stride);
    factors.d = polyad_matrix_view(POLYAD_F64, pd_scope_zeros(scope, rows * stride, sizeof(double)),
                                   rows, stride);
    return factors;
}

// On the way, d holds the magnitudes and h the real kernel's scores.
void pd_radial_factors_fill(const pd_radial_factors *factors, const pd_block *block) {
    const bool is_cube = factors->score == PD_CUBE;
    for (int64_t t = 0; t < block->rows; t++) {
        const pd_scalar *y = (const pd_scalar *)block->data + t * block->stride / 2;
        double *h = pd_at(&factors->h, t, 0);
        double *d = pd_at(&factors->d, t, 0);
        for (int64_t c = 0; c < factors->channels; c++) {
            h[c] = pd_squared_magnitude(y[c]);
            d[c] = is_cube ? 1 : sqrt(h[c] + LEAST_SQUARE);
        }
    }
    if (is_cube)
        return;
    pd_kernels_for(POLYAD_F64)
        ->score(factors->score,
                &(pd_scoring){.rows = block->rows,
                              .columns = factors->channels,
                              .stride = factors->h.stride[0],
                              .samples = factors->d.data,
                              .scores = factors->h.data,
                              .sums = pd_at(&factors->h, factors->h.extent[0] - PD_SCORE_SUMS, 0)});
    for (int64_t t = 0; t < block->rows; t++) {
        double *h = pd_at(&factors->h, t, 0);
        double *d = pd_at(&factors->d, t, 0);
        for (int64_t c = 0; c < factors->channels; c++) {
            const double g = h[c];
            const double inverse = 1 / d[c];
            h[c] = g * inverse;
            d[c] =
                (factors->score == PD_LOG_COSH ? (1 - g * g - h[c]) * inverse * inverse : -h[c]) /
                2;
        }
    }
}

// Matrices are float64, with two columns for each channel.
typedef struct {
    pd_radial_factors factors;
    polyad_tensor scores;
    polyad_tensor sums; // the parts' products, and then the two rows of slopes
} lane_sums;

typedef struct {
    polyad_tensor coupling; // in real form
    lane_sums *lanes;
} gradient_pass;

static void write_scores(const lane_sums *lane, const polyad_tensor *y) {
    const int64_t width = y->extent[1];
    double *slopes = pd_at(&lane->sums, width, 0);
    double *twists = pd_at(&lane->sums, width + 1, 0);
    for (int64_t t = 0; t < y->extent[0]; t++) {
        const double *h = pd_at(&lane->factors.h, t, 0);
        const double *d = pd_at(&lane->factors.d, t, 0);
        const double *row = pd_at(y, t, 0);
        double *f = pd_at(&lane->scores, t, 0);
        for (int64_t c = 0; c < width / 2; c++) {
            const double re = row[2 * c];
            const double im = row[2 * c + 1];
            f[2 * c] = h[c] * re;
            f[2 * c + 1] = h[c] * im;
            slopes[2 * c] += h[c] + d[c] * (re * re + im * im);
            twists[2 * c] += d[c] * (re * re - im * im);
            twists[2 * c + 1] += d[c] * 2 * re * im;
        }
    }
}

// The scores hold u. The result is |y|^2 u + 2 Re(y u*) y.
static void couple_scores(const polyad_tensor *scores, const polyad_tensor *y) {
    for (int64_t t = 0; t < y->extent[0]; t++) {
        const double *row = pd_at(y, t, 0);
        double *u = pd_at(scores, t, 0);
        for (int64_t c = 0; c < y->extent[1]; c += 2) {
            const double square = row[c] * row[c] + row[c + 1] * row[c + 1];
            const double along = 2 * (row[c] * u[c] + row[c + 1] * u[c + 1]);
            u[c] = square * u[c] + along * row[c];
            u[c + 1] = square * u[c + 1] + along * row[c + 1];
        }
    }
}

static polyad_status add_block(void *context, const pd_block *block, int index) {
    const gradient_pass *job = context;
    const lane_sums *lane = &job->lanes[index];
    const polyad_tensor scores = pd_range(&lane->scores, 0, 0, block->rows);
    polyad_tensor y = polyad_matrix_view(POLYAD_F64, block->data, block->rows, scores.extent[1]);
    y.stride[0] = block->stride;
    if (job->coupling.data) {
        PD_TRY(pd_matmul_adjoint(&y, &job->coupling, &scores));
        couple_scores(&scores, &y);
    } else {
        pd_radial_factors_fill(&lane->factors, block);
        write_scores(lane, &y);
    }
    const polyad_tensor transposed = pd_transposed(&scores);
    const polyad_tensor products = pd_range(&lane->sums, 0, 0, y.extent[1]);
    return pd_matmul_with(PD_ACCUMULATE, &transposed, &y, &products);
}

polyad_status pd_complex_gradient_pass(const pd_sample_view *view, pd_score score,
                                       const polyad_tensor *coupling, const polyad_tensor *means) {
    const int64_t width = pd_view_width(view);
    const int64_t n = width / 2;
    const pd_schedule schedule = pd_pass_schedule(view, (double)width * (4 + (double)width / 8));
    PD_AUTO(pd_scope) scope = {0};
    const gradient_pass job = {.coupling = coupling
                                               ? pd_scope_matrix(&scope, POLYAD_F64, width, width)
                                               : (polyad_tensor){0},
                               .lanes = pd_scope_array(&scope, schedule.lanes, sizeof *job.lanes)};
    PD_TRY(scope.status);
    for (int i = 0; i < schedule.lanes; i++) {
        job.lanes[i] =
            (lane_sums){.factors = pd_radial_factors_new(&scope, score, schedule.block_rows, n),
                        .scores = pd_scope_matrix(&scope, POLYAD_F64, schedule.block_rows, width),
                        .sums = pd_scope_matrix(&scope, POLYAD_F64, width + 2, width)};
        PD_TRY(scope.status);
        pd_fill(0, &job.lanes[i].sums);
    }
    if (coupling)
        pd_real_form(coupling, &job.coupling);
    int64_t samples = 0;
    PD_TRY(pd_pass(view, schedule, add_block, (void *)&job, &samples));
    const polyad_tensor *sums = &job.lanes->sums;
    for (int i = 1; i < schedule.lanes; i++)
        pd_map_tensors(PD_COMBINE, 1, sums, 1, &job.lanes[i].sums, sums);
    PD_TRY(pd_sum_across(view->source, sums->data, polyad_tensor_size(sums)));
    const polyad_tensor products = pd_range(means, 0, 0, n);
    const polyad_tensor slopes = pd_range(means, 0, n, 2);
    const polyad_tensor slope_sums = polyad_matrix_view(POLYAD_C128, pd_at(sums, width, 0), 2, n);
    pd_complex_form(sums, &products);
    pd_scale(2 / (double)samples, &products, &products);
    pd_scale(1 / (double)samples, &slope_sums, &slopes);
    return POLYAD_OK;
}
