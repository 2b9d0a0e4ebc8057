#include "tensor/linalg/householder.h"

#include "tensor/linalg/blas_threads.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/one_matrix.h"

static const char *const WHAT = "a QR factorization";

polyad_status pd_householder_of(pd_scope *scope, const polyad_tensor *a, int64_t basis_columns,
                                pd_householder *h) {
    const int64_t n = a->extent[1];
    *h = (pd_householder){
        .m = (lapack_int)a->extent[0],
        .n = (lapack_int)n,
        .factors = pd_column_major(scope, a->type, a->extent[0], pd_max(n, basis_columns)),
        .weights = pd_scope_array(scope, n, sizeof(pd_scalar))};
    PD_TRY(scope->status);
    const polyad_tensor further = pd_range(&h->factors, 1, n, h->factors.extent[1] - n);
    pd_fill(0, &further);
    h->factors.extent[1] = n;
    pd_copy(a, &h->factors);
    return POLYAD_OK;
}

polyad_status pd_householder_factor(const pd_householder *h, lapack_int *pivots) {
    const polyad_type type = h->factors.type;
    void *a = h->factors.data;
    if (h->m == 0)
        return POLYAD_OK;
    PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
    return pd_lapack_status(
        pivots ? PD_LAPACK(type, dgeqp3, zgeqp3, h->m, h->n, a, h->m, pivots, h->weights)
               : PD_LAPACK(type, dgeqrf, zgeqrf, h->m, h->n, a, h->m, h->weights),
        WHAT);
}

polyad_status pd_householder_basis(const pd_householder *h, const polyad_tensor *q) {
    if (h->m == 0)
        return POLYAD_OK;
    PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
    PD_TRY(pd_lapack_status(PD_LAPACK(q->type, dorgqr, zungqr, h->m, (lapack_int)q->extent[1],
                                      (lapack_int)pd_min(h->m, h->n), h->factors.data, h->m,
                                      h->weights),
                            WHAT));
    pd_copy(&h->factors, q); // the output's extents decide
    return POLYAD_OK;
}

polyad_status pd_householder_apply(const pd_householder *h, bool is_adjoint,
                                   const polyad_tensor *x) {
    const char form = (char)(!is_adjoint ? 'N' : pd_is_complex(x->type) ? 'C' : 'T');
    PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
    return pd_lapack_status(PD_LAPACK(x->type, dormqr, zunmqr, 'L', form, h->m,
                                      (lapack_int)x->extent[1], h->n, h->factors.data, h->m,
                                      h->weights, x->data, h->m),
                            WHAT);
}

void pd_householder_triangle(const pd_householder *h, const polyad_tensor *r) {
    pd_copy(&h->factors, r);
    for (int64_t i = 1; i < r->extent[0]; i++)
        for (int64_t j = 0; j < pd_min(i, h->n); j++)
            pd_set_entry(r, i, j, 0);
}

// LAPACK leaves R's diagonal real, but of either sign.
polyad_status pd_qr_one(const pd_one_matrix *job) {
    const polyad_tensor *q = job->result[0];
    const polyad_tensor *r = job->result[1];
    const int64_t m = job->a->extent[0];
    const int64_t n = job->a->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    pd_householder h;
    PD_TRY(pd_householder_of(&scope, job->a, q ? q->extent[1] : 0, &h));
    double *signs = pd_scope_array(&scope, m, sizeof *signs);
    PD_TRY(scope.status);
    PD_TRY(pd_householder_factor(&h, NULL));
    for (int64_t i = 0; i < m; i++) {
        const double diagonal = i < n ? creal(pd_entry(&h.factors, i, i)) : 0;
        if (!(diagonal >= -DBL_MAX && diagonal <= DBL_MAX))
            return PD_FAIL(POLYAD_ERROR_DATA, "has a column whose norm is too large for float64");
        signs[i] = diagonal < 0 ? -1 : 1;
    }
    if (r) {
        pd_householder_triangle(&h, r);
        for (int64_t i = 0; i < pd_min(m, n); i++) {
            const polyad_tensor row = pd_select(r, 0, i);
            const polyad_tensor upper = pd_range(&row, 0, i, n - i);
            if (signs[i] < 0)
                pd_scale(-1, &upper, &upper);
        }
    }
    if (q) {
        PD_TRY(pd_householder_basis(&h, q));
        pd_scale_mode(q, 1, signs, q);
    }
    return POLYAD_OK;
}
