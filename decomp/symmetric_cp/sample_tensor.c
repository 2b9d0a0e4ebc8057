#include "decomp/symmetric_cp/sample_tensor.h"

#include "tensor/dense/random.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"
#include "tensor/samples/contraction.h"
#include "tensor/samples/moments.h"

#include <math.h>

enum {
    MOST_ROUNDS = 12,
    PROBES = 48
};

// The fourth cumulant's is  E[(y . x)^3 y] - 3 (x' C x) C x,  with C the covariance.
static polyad_status contract(const pd_cp_target *target, const polyad_tensor *vectors,
                              const polyad_tensor *out) {
    const pd_sample_tensor *tensor = target->context;
    PD_TRY(pd_contract_moment(&tensor->view, target->repeats, vectors, out));
    if (tensor->is_moment || target->repeats == 3)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor images = pd_scope_copy(&scope, POLYAD_F64, vectors);
    double *variances = pd_scope_array(&scope, vectors->extent[1], sizeof *variances);
    PD_TRY(scope.status);
    PD_TRY(pd_matmul(&tensor->second, vectors, &images));
    pd_column_products(vectors, &images, variances);
    pd_scale_mode(&images, 1, variances, &images);
    pd_map_tensors(PD_COMBINE, 1, out, -3, &images, out);
    return POLYAD_OK;
}

polyad_status pd_sample_tensor_of(pd_scope *scope, const polyad_source *source, int order,
                                  bool is_moment, pd_sample_tensor *tensor) {
    const int64_t channels = pd_channels(source);
    pd_channel_stats stats;
    PD_TRY(pd_channel_stats_take(scope, source, &stats));
    double peak = 0;
    for (int64_t c = 0; c < channels; c++)
        peak = fmax(peak, stats.peak[c] + (is_moment ? fabs(stats.mean[c]) : 0));
    for (int64_t c = 0; c < channels; c++)
        stats.scale[c] = pd_scale_for(peak);
    *tensor = (pd_sample_tensor){.view = {.source = source,
                                          .centre = is_moment ? NULL : stats.mean,
                                          .scale = stats.scale,
                                          .expected_samples = stats.samples},
                                 .is_moment = is_moment,
                                 .unit = pow(pd_scale_for(peak), -order),
                                 .second = pd_scope_matrix(scope, POLYAD_F64, channels, channels),
                                 .target = {.type = POLYAD_F64,
                                            .factors = 1,
                                            .repeats = order,
                                            .extent = {channels},
                                            .cycles = (double)stats.samples * (double)channels / 4,
                                            .contract = contract,
                                            .context = tensor}};
    PD_TRY(scope->status);
    return pd_covariance(&tensor->view, &tensor->second);
}

polyad_status pd_sample_tensor_store(const pd_sample_tensor *tensor, const polyad_tensor *basis,
                                     polyad_symmetric *stored) {
    const polyad_tensor projection = pd_transposed(basis);
    pd_sample_view view = tensor->view;
    view.projection = &projection;
    const int order = tensor->target.repeats;
    if (!tensor->is_moment)
        return pd_cumulant(&view, order, stored);
    pd_series moments = {0};
    PD_TRY(pd_symmetric_open(&(polyad_symmetric){0}, POLYAD_F64, PD_NOT_A_STACK, order,
                             pd_view_width(&view), stored));
    moments.of_order[order] = stored->entries.data;
    return pd_moments(&view, &moments);
}

// Subspace iteration: the basis becomes the leading span of the tensor contracted with random
// vectors within it. It begins with principal components, which a few strong terms leave room to
// improve on.
polyad_status pd_sample_tensor_directions(const pd_sample_tensor *tensor, uint64_t seed,
                                          const polyad_tensor *basis) {
    const int64_t channels = basis->extent[0];
    const int64_t count = basis->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor mixture = pd_scope_matrix(&scope, POLYAD_F64, count, 3 * count);
    const polyad_tensor vectors = pd_scope_matrix(&scope, POLYAD_F64, channels, 3 * count);
    const polyad_tensor images = pd_scope_matrix(&scope, POLYAD_F64, channels, 3 * count);
    double *norms = pd_scope_array(&scope, 3 * count, sizeof *norms);
    PD_TRY(scope.status);
    const polyad_tensor principal = pd_range(basis, 1, 0, count - 2);
    pd_random_normal(seed, basis);
    PD_TRY(pd_eigh(&tensor->second, NULL, &principal));
    PD_TRY(pd_orthogonal_basis(basis, basis));
    double held = 0;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        pd_random_normal(pd_random_stream(seed, (uint64_t)round), &mixture);
        pd_normalize_columns(&mixture, norms);
        PD_TRY(pd_matmul(basis, &mixture, &vectors));
        PD_TRY(contract(&tensor->target, &vectors, &images));
        PD_TRY(pd_adjoint_matmul(basis, &images, &mixture));
        PD_TRY(pd_svd(&images, basis, norms, NULL));
        // The share of the new span's weight that the old one held.
        const double share = pow(pd_norm(&mixture), 2) / pd_real_dot(count, norms, norms);
        if (!(share < 0.99) || (round >= 3 && share > 0.5 && share < held + 0.01))
            break;
        held = fmax(held, share);
    }
    return POLYAD_OK;
}

// For independent Gaussian x_1 .. x_n, n = N - 1, E|R x_1 .. x_n|^2 = |R|^2; and R x_1 .. x_n is
// the sum over signs s of  s_2 .. s_n R (x_1 + s_2 x_2 + ..)^n / (2^(n - 1) n!).
polyad_status pd_sample_tensor_error(const pd_sample_tensor *tensor, const pd_terms *terms,
                                     double ridge, double *error) {
    const int n = tensor->target.repeats - 1;
    const int64_t channels = terms->vectors.extent[0];
    const int64_t rank = pd_terms_rank(terms);
    const int64_t patterns = 1 << (n - 1);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor x = pd_scope_matrix(&scope, POLYAD_F64, channels * PROBES, n);
    const polyad_tensor vectors = pd_scope_matrix(&scope, POLYAD_F64, channels, PROBES * patterns);
    const polyad_tensor images = pd_scope_matrix(&scope, POLYAD_F64, channels, PROBES * patterns);
    const polyad_tensor products = pd_scope_matrix(&scope, POLYAD_F64, rank, PROBES * patterns);
    const polyad_tensor gram = pd_scope_matrix(&scope, POLYAD_F64, rank, rank);
    PD_TRY(scope.status);
    pd_random_normal(0, &x);
    double *sums = vectors.data;
    for (int64_t i = 0; i < channels * PROBES * patterns; i++) {
        sums[i] = 0;
        for (int m = 0; m < n; m++)
            sums[i] += (2 * (i % patterns) >> m & 1 ? -1 : 1) * *pd_at(&x, i / patterns, m);
    }
    PD_TRY(contract(&tensor->target, &vectors, &images));
    PD_TRY(pd_adjoint_matmul(&terms->vectors, &vectors, &products));
    for (int64_t r = 0; r < rank; r++)
        for (int64_t k = 0; k < PROBES * patterns; k++)
            *pd_at(&products, r, k) = -terms->weights[r] * pow(*pd_at(&products, r, k), n);
    PD_TRY(pd_matmul_with(PD_ACCUMULATE, &terms->vectors, &products, &images));
    double residual = 0;
    for (int64_t i = 0; i < channels * PROBES; i++) {
        double sum = 0;
        for (int64_t s = 0; s < patterns; s++)
            sum += (__builtin_parityll((uint64_t)s) ? -1 : 1) *
                   ((double *)images.data)[i * patterns + s];
        residual += pow(sum / (double)patterns / tgamma(n + 1), 2) / PROBES;
    }
    PD_TRY(pd_adjoint_matmul(&terms->vectors, &terms->vectors, &gram));
    double squares = residual;
    for (int64_t r = 0; r < rank; r++)
        for (int64_t s = 0; s < rank; s++)
            squares += terms->weights[r] * terms->weights[s] *
                       (pow(*pd_at(&gram, r, s), n + 1) + 2 * ridge * (r == s));
    *error = squares > 0 ? sqrt(residual / squares) : 0;
    return POLYAD_OK;
}
