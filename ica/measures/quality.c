// How well a separation went, given the truth.
#include "decomp/assignment.h"
#include "ica/measures/measures.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

// G = unmixing mixing, as squared magnitudes, and the row that best matches each source.
typedef struct {
    pd_matrices matrices;
    polyad_tensor powers;
    int64_t *row_of_source;
    double unmatched_share; // the sum over rows of the share of their power from other sources
} global_matrix;

static polyad_status match_rows(pd_scope *scope, pd_given_matrices given, global_matrix *g) {
    const pd_matrices *m = &g->matrices;
    PD_REQUIRE(given.unmixing || given.estimate, "the estimated matrix is NULL");
    PD_TRY(pd_matrices_of(scope, given, &g->matrices));
    const int64_t n = m->sources;
    if (given.estimate)
        g->matrices.unmixing = pd_scope_matrix(scope, m->type, n, m->channels);
    const polyad_tensor product = pd_scope_matrix(scope, m->type, n, n);
    const polyad_tensor shares = pd_scope_matrix(scope, POLYAD_F64, n, n); // sources x rows
    g->powers = pd_scope_matrix(scope, POLYAD_F64, n, n);
    g->row_of_source = pd_scope_array(scope, n, sizeof *g->row_of_source);
    PD_TRY(scope->status);
    if (given.estimate)
        PD_TRY(pd_left_inverse("estimate", &m->estimate, &m->unmixing));
    PD_TRY(pd_matmul(&m->unmixing, &m->mixing, &product));
    for (int64_t i = 0; i < n; i++) {
        const polyad_tensor row = pd_select(&product, 0, i);
        const double norm = pd_norm(&row);
        if (!(norm > 0 && isfinite(norm)))
            return PD_FAIL(POLYAD_ERROR_DATA,
                           "row %" PRId64 " of unmixing times mixing has the norm %g", i, norm);
        for (int64_t j = 0; j < n; j++) {
            *pd_at(&g->powers, i, j) = pd_squared_magnitude(pd_entry(&product, i, j));
            *pd_at(&shares, j, i) = pd_squared_magnitude(pd_entry(&product, i, j) / norm);
        }
    }
    PD_TRY(pd_assign(&shares, g->row_of_source));
    g->unmatched_share = 0;
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < n; i++)
            g->unmatched_share += i == g->row_of_source[j] ? 0 : *pd_at(&shares, j, i);
    return POLYAD_OK;
}

polyad_status polyad_minimum_distance_index(const polyad_tensor *unmixing,
                                            const polyad_tensor *mixing, double *index) {
    PD_REQUIRE_POINTER(index);
    PD_AUTO(pd_scope) scope = {0};
    global_matrix g;
    PD_TRY(match_rows(&scope, (pd_given_matrices){.mixing = mixing, .unmixing = unmixing}, &g));
    *index = sqrt(g.unmatched_share / (double)pd_max(g.matrices.sources - 1, 1));
    return POLYAD_OK;
}

polyad_status polyad_amari_index(const polyad_tensor *unmixing, const polyad_tensor *mixing,
                                 double *index) {
    PD_REQUIRE_POINTER(index);
    PD_AUTO(pd_scope) scope = {0};
    global_matrix g;
    PD_TRY(match_rows(&scope, (pd_given_matrices){.mixing = mixing, .unmixing = unmixing}, &g));
    const int64_t n = g.matrices.sources;
    double total = 0;
    for (int64_t line = 0; line < 2 * n; line++) { // the rows, then the columns
        double sum = 0;
        double largest = 0;
        for (int64_t k = 0; k < n; k++) {
            const double magnitude =
                sqrt(line < n ? *pd_at(&g.powers, line, k) : *pd_at(&g.powers, k, line - n));
            sum += magnitude;
            largest = fmax(largest, magnitude);
        }
        total += largest > 0 ? sum / largest - 1 : (double)(n - 1);
    }
    *index = total / (double)(2 * n * pd_max(n - 1, 1));
    return POLYAD_OK;
}

static polyad_status matched_powers(const global_matrix *g, polyad_tensor *out) {
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, POLYAD_F64, 2, g->powers.extent, &result));
    for (int64_t p = 0; p < result.extent[0]; p++)
        for (int64_t q = 0; q < result.extent[1]; q++)
            *pd_at(&result, p, q) = *pd_at(&g->powers, g->row_of_source[p], q);
    return pd_output_close(&result, out);
}

polyad_status polyad_rejection_rates(const polyad_tensor *estimate, const polyad_tensor *mixing,
                                     polyad_tensor *out) {
    PD_AUTO(pd_scope) scope = {0};
    global_matrix g;
    PD_TRY(match_rows(&scope, (pd_given_matrices){.mixing = mixing, .estimate = estimate}, &g));
    return matched_powers(&g, out);
}

static double ratio(double above, double below) {
    return below > 0 ? above / below : INFINITY;
}

polyad_status polyad_separation_measure(const polyad_tensor *unmixing, const polyad_tensor *mixing,
                                        const polyad_tensor *noise_covariance,
                                        polyad_separation_quality *quality) {
    PD_REQUIRE_POINTER(quality);
    PD_AUTO(pd_scope) scope = {0};
    global_matrix g;
    const pd_matrices *m = &g.matrices;
    PD_TRY(match_rows(&scope,
                      (pd_given_matrices){.mixing = mixing,
                                          .estimate = NULL,
                                          .unmixing = unmixing,
                                          .covariance = noise_covariance},
                      &g));
    const polyad_tensor filtered_noise = pd_scope_matrix(&scope, m->type, m->sources, m->channels);
    PD_TRY(scope.status);
    pd_fill(0, &filtered_noise);
    if (noise_covariance)
        PD_TRY(pd_matmul(&m->unmixing, &m->covariance, &filtered_noise));
    PD_AUTO(polyad_separation_quality) found = {0};
    PD_TRY(matched_powers(&g, &found.isr));
    PD_TRY(pd_tensor_new(POLYAD_F64, 2, found.isr.extent, &found.sir));
    PD_TRY(pd_tensor_new(POLYAD_F64, 1, &m->sources, &found.snr));
    PD_TRY(pd_tensor_new(POLYAD_F64, 1, &m->sources, &found.sinr));
    for (int64_t p = 0; p < m->sources; p++) {
        const polyad_tensor filter = pd_select(&m->unmixing, 0, g.row_of_source[p]);
        const polyad_tensor image = pd_select(&filtered_noise, 0, g.row_of_source[p]);
        const double noise = creal(pd_dot(&image, &filter));
        const double signal = *pd_at(&found.isr, p, p);
        double interference = 0;
        for (int64_t q = 0; q < m->sources; q++) {
            *pd_at(&found.sir, p, q) = ratio(signal, *pd_at(&found.isr, p, q));
            interference += q == p ? 0 : *pd_at(&found.isr, p, q);
        }
        ((double *)found.snr.data)[p] = ratio(signal, noise);
        ((double *)found.sinr.data)[p] = ratio(signal, interference + noise);
    }
    PD_HAND_OVER(found, quality);
    return POLYAD_OK;
}

void polyad_separation_quality_free(polyad_separation_quality *quality) {
    if (quality) {
        polyad_tensor_free(&quality->isr);
        polyad_tensor_free(&quality->sir);
        polyad_tensor_free(&quality->snr);
        polyad_tensor_free(&quality->sinr);
    }
}
