#include "decomp/parafac2/slices.h"

#include "decomp/parafac2/small_products.h"
#include "decomp/parafac2/small_svd.h"
#include "tensor/base/threads.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

// Of a slice's squares. A smaller error loses too many digits as a difference.
static const double LEAST_SHARE = 1e-5;

pd_cp_target pd_slices_layout(const pd_slices *slices, int64_t rank) {
    return (pd_cp_target){.type = slices->rows.type,
                          .factors = 3,
                          .repeats = 1,
                          .extent = {slices->count, rank, slices->rows.extent[1]}};
}

pd_parafac2_factors pd_parafac2_factors_of(const pd_slices *slices, const pd_terms *terms) {
    const pd_cp_target layout = pd_slices_layout(slices, pd_terms_rank(terms));
    return (pd_parafac2_factors){.a = pd_factor_of(&layout, &terms->vectors, PD_SLICE_MODE),
                                 .b = pd_factor_of(&layout, &terms->vectors, PD_PROFILE_MODE),
                                 .c = pd_factor_of(&layout, &terms->vectors, PD_COLUMN_MODE),
                                 .weights = terms->weights};
}

void pd_parafac2_normalize(const pd_slices *slices, const pd_terms *terms) {
    const pd_cp_target layout = pd_slices_layout(slices, pd_terms_rank(terms));
    for (int n = 0; n < layout.factors; n++) {
        const polyad_tensor factor = pd_factor_of(&layout, &terms->vectors, n);
        for (int64_t r = 0; r < factor.extent[1]; r++) {
            const polyad_tensor vector = pd_select(&factor, 1, r);
            terms->weights[r] *= pd_norm(&vector);
        }
    }
    pd_terms_normalize(&layout, terms);
}

// Procrustes' problem: with M = B D_k C^T, P_k is the orthonormal matrix nearest to X_k M'.
polyad_status pd_fit_projection(const pd_slices *slices, int64_t k, const pd_parafac2_factors *f,
                                const polyad_tensor *projection, double *error) {
    const int64_t rank = f->a.extent[1];
    const polyad_tensor x = pd_rows_of(slices, &slices->rows, k);
    const polyad_tensor columns = pd_transposed(&f->c);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor scaled = pd_scope_matrix(&scope, x.type, rank, rank);
    const polyad_tensor m = pd_scope_matrix(&scope, x.type, rank, x.extent[1]);
    const polyad_tensor images = pd_scope_matrix(&scope, x.type, x.extent[0], rank);
    PD_TRY(scope.status);
    for (int64_t r = 0; r < rank; r++) {
        const pd_scalar d = f->weights[r] * pd_entry(&f->a, k, r);
        for (int64_t i = 0; i < rank; i++)
            pd_set_entry(&scaled, i, r, d * pd_entry(&f->b, i, r));
    }
    PD_TRY(pd_small_matmul(0, &scaled, &columns, &m));
    const polyad_tensor transposed = pd_transposed(&m);
    PD_TRY(pd_small_matmul(PD_CONJUGATE_B, &x, &transposed, projection));
    if (slices->squares)
        pd_copy(projection, &images);
    PD_TRY(pd_polar(projection));
    if (slices->squares) {
        const double left =
            slices->squares[k] - 2 * creal(pd_dot(projection, &images)) + creal(pd_dot(&m, &m));
        if (left > LEAST_SHARE * slices->squares[k]) {
            *error = sqrt(left);
            return POLYAD_OK;
        }
    }
    const polyad_tensor residual = pd_scope_matrix(&scope, x.type, x.extent[0], x.extent[1]);
    PD_TRY(scope.status);
    PD_TRY(pd_small_matmul(0, projection, &m, &residual));
    const int64_t size = pd_parts(x.type) * polyad_tensor_size(&x);
    pd_real_combine(size, 1, x.data, -1, residual.data, residual.data);
    *error = sqrt(pd_real_dot(size, residual.data, residual.data));
    return POLYAD_OK;
}

typedef struct {
    const pd_slices *slices;
    pd_parafac2_factors factors;
    const polyad_tensor *projections;
    double *errors;
} fitting;

static polyad_status fit_one(void *context, int64_t k, int worker) {
    (void)worker;
    const fitting *job = context;
    const polyad_tensor projection = pd_rows_of(job->slices, job->projections, k);
    return pd_fit_projection(job->slices, k, &job->factors, &projection, &job->errors[k]);
}

polyad_status pd_fit_projections(const pd_slices *slices, pd_terms *terms,
                                 const polyad_tensor *projections) {
    PD_AUTO(pd_scope) scope = {0};
    fitting job = {.slices = slices,
                   .factors = pd_parafac2_factors_of(slices, terms),
                   .projections = projections,
                   .errors = pd_scope_array(&scope, slices->count, sizeof *job.errors)};
    PD_TRY(scope.status);
    PD_TRY(pd_parallel(pd_workers(pd_projection_cycles(slices, pd_terms_rank(terms))),
                       slices->count, fit_one, &job));
    terms->error = hypot(slices->outside, sqrt(pd_real_dot(slices->count, job.errors, job.errors)));
    return POLYAD_OK;
}

double pd_projection_cycles(const pd_slices *slices, int64_t rank) {
    const double parts = (double)pd_parts(slices->rows.type);
    const double r = (double)rank;
    return parts * ((double)slices->count * (2e3 + 300 * r * r) +
                    parts * (double)slices->rows.extent[0] *
                        (5 * r * r + (double)slices->rows.extent[1] * (3 + r / 3)));
}

polyad_tensor pd_projected_new(pd_scope *scope, const pd_slices *slices, int64_t rank) {
    const pd_cp_target layout = pd_slices_layout(slices, rank);
    const polyad_tensor room =
        pd_scope_matrix(scope, layout.type, slices->count * rank, slices->rows.extent[1]);
    return polyad_tensor_view(layout.type, room.data, layout.factors, layout.extent, NULL);
}

polyad_status pd_project_slices(const pd_slices *slices, const polyad_tensor *projections,
                                const polyad_tensor *projected) {
    for (int64_t k = 0; k < slices->count; k++) {
        const polyad_tensor x = pd_rows_of(slices, &slices->rows, k);
        const polyad_tensor projection = pd_rows_of(slices, projections, k);
        const polyad_tensor y = pd_select(projected, 0, k);
        PD_TRY(pd_small_adjoint_matmul(&projection, &x, &y));
    }
    return POLYAD_OK;
}
