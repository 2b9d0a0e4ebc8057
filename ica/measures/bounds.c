// Bounds on interference, and Cardoso's asymptotic rates.
#include "ica/measures/measures.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static polyad_status open_pairs(const pd_matrices *m, const polyad_tensor *out,
                                polyad_tensor *result) {
    return pd_output_open(out, POLYAD_F64, 2, (int64_t[]){m->sources, m->sources}, result);
}

// The estimate's rotation drops out of H = G' G, with G = estimate^+ mixing.
polyad_status polyad_interference_bound(const polyad_tensor *estimate, const polyad_tensor *mixing,
                                        polyad_tensor *out) {
    PD_REQUIRE_POINTER(estimate);
    PD_AUTO(pd_scope) scope = {0};
    pd_matrices m;
    PD_TRY(pd_matrices_of(&scope, (pd_given_matrices){.mixing = mixing, .estimate = estimate}, &m));
    const polyad_tensor inverse = pd_scope_matrix(&scope, m.type, m.sources, m.channels);
    const polyad_tensor g = pd_scope_matrix(&scope, m.type, m.sources, m.sources);
    const polyad_tensor h = pd_scope_matrix(&scope, m.type, m.sources, m.sources);
    PD_TRY(scope.status);
    PD_TRY(pd_left_inverse("estimate", &m.estimate, &inverse));
    PD_TRY(pd_matmul(&inverse, &m.mixing, &g));
    PD_TRY(pd_adjoint_matmul(&g, &g, &h));
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(open_pairs(&m, out, &result));
    for (int64_t p = 0; p < m.sources; p++)
        for (int64_t q = 0; q < m.sources; q++)
            *pd_at(&result, p, q) =
                p == q ? 0
                       : pd_squared_magnitude(pd_entry(&h, p, q)) /
                             fmax(DBL_MIN, creal(pd_entry(&h, p, p) + pd_entry(&h, q, q)));
    return pd_output_close(&result, out);
}

static polyad_status find_hardness(pd_scope *scope, const polyad_tensor *mixing,
                                   double noise_variance, pd_matrices *m, polyad_tensor *hardness) {
    PD_REQUIRE(noise_variance >= 0 && isfinite(noise_variance), "the noise variance is %g",
               noise_variance);
    PD_TRY(pd_matrices_of(scope, (pd_given_matrices){.mixing = mixing}, m));
    const polyad_tensor inverse = pd_scope_matrix(scope, m->type, m->sources, m->channels);
    *hardness = pd_scope_matrix(scope, m->type, m->sources, m->sources);
    PD_TRY(scope->status);
    PD_TRY(pd_left_inverse("mixing", &m->mixing, &inverse));
    pd_scale(sqrt(noise_variance), &inverse, &inverse);
    return pd_matmul_adjoint(&inverse, &inverse, hardness);
}

polyad_status polyad_hardness(const polyad_tensor *mixing, double noise_variance,
                              polyad_tensor *out) {
    PD_AUTO(pd_scope) scope = {0};
    pd_matrices m;
    polyad_tensor hardness;
    PD_TRY(find_hardness(&scope, mixing, noise_variance, &m, &hardness));
    return polyad_copy(&hardness, out);
}

// Equation 29. With as many sources as channels the noise variance is taken as known.
polyad_status polyad_pairwise_bound(const polyad_tensor *mixing, double noise_variance,
                                    polyad_tensor *out) {
    PD_AUTO(pd_scope) scope = {0};
    pd_matrices m;
    polyad_tensor h;
    PD_TRY(find_hardness(&scope, mixing, noise_variance, &m, &h));
    const double estimating = m.channels > m.sources ? 1 / (double)(m.channels - m.sources) : 0;
    const double cross_weight = pd_is_complex(m.type) ? estimating : 1 + 2 * estimating;
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(open_pairs(&m, out, &result));
    for (int64_t p = 0; p < m.sources; p++)
        for (int64_t q = 0; q < m.sources; q++)
            *pd_at(&result, p, q) =
                p == q ? 0
                       : ((1 + creal(pd_entry(&h, p, p))) * (1 + creal(pd_entry(&h, q, q))) +
                          cross_weight * pd_squared_magnitude(pd_entry(&h, p, q))) /
                             2;
    return pd_output_close(&result, out);
}

// Equations 32 to 34.
static double jade_rate(const double *k, const double *l, const polyad_tensor *hardness, int64_t p,
                        int64_t q) {
    const double kp = k[p] * k[p];
    const double kq = k[q] * k[q];
    const double scale = (kp + kq) * (kp + kq);
    const double noiseless = kq * kq + l[p] * kp + l[q] * kq;
    const double from_noise =
        creal(pd_entry(hardness, p, p)) * (scale + kp * (5 * k[p] + 6) + l[q] * kq) +
        creal(pd_entry(hardness, q, q)) * (kq * (5 * k[q] + 6) + l[p] * kp);
    return scale > 0 ? (noiseless + from_noise) / scale : INFINITY;
}

polyad_status polyad_jade_rates(const polyad_tensor *mixing, double noise_variance, const double *k,
                                const double *l, polyad_tensor *out) {
    PD_REQUIRE_POINTER(k);
    PD_REQUIRE_POINTER(l);
    PD_AUTO(pd_scope) scope = {0};
    pd_matrices m;
    polyad_tensor hardness;
    PD_TRY(find_hardness(&scope, mixing, noise_variance, &m, &hardness));
    PD_REQUIRE(pd_is_complex(m.type) || noise_variance == 0,
               "JADE's rates in noise are known for complex signals only");
    for (int64_t p = 0; p < m.sources; p++)
        PD_REQUIRE(isfinite(k[p]) && isfinite(l[p]), "k or l of source %" PRId64 " is not finite",
                   p);
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(open_pairs(&m, out, &result));
    for (int64_t p = 0; p < m.sources; p++)
        for (int64_t q = 0; q < m.sources; q++)
            *pd_at(&result, p, q) = p == q ? 0 : jade_rate(k, l, &hardness, p, q);
    return pd_output_close(&result, out);
}
