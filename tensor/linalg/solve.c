#include "tensor/linalg/solve.h"

#include "tensor/linalg/blas_threads.h"
#include "tensor/linalg/householder.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/one_matrix.h"
#include "tensor/linalg/operands.h"

#include <math.h>

// LAPACK sees the transpose of a, which is its conjugate.
bool pd_cholesky(const polyad_tensor *a) {
    const lapack_int n = (lapack_int)a->extent[0];
    PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
    return (pd_is_complex(a->type)
                ? LAPACKE_zpotrf_work(LAPACK_COL_MAJOR, 'U', n, a->data, n)
                : LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', n, a->data, n)) == 0;
}

bool pd_solve_positive(const polyad_tensor *a, void *b) {
    const lapack_int n = (lapack_int)a->extent[0];
    const polyad_tensor vector = pd_vector_view(a->type, b, n);
    PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
    if (!pd_is_complex(a->type))
        return LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'U', n, 1, a->data, n, b, n) == 0;
    pd_map_tensors(PD_CONJUGATE, 0, &vector, 0, NULL, &vector);
    const lapack_int info = LAPACKE_zposv_work(LAPACK_COL_MAJOR, 'U', n, 1, a->data, n, b, n);
    pd_map_tensors(PD_CONJUGATE, 0, &vector, 0, NULL, &vector);
    return info == 0;
}

polyad_status pd_least_squares(const polyad_tensor *a, const polyad_tensor *b,
                               const polyad_tensor *x) {
    PD_TRY(pd_check_factorable(a));
    PD_TRY(pd_check_factorable(b));
    const polyad_status status = pd_least_squares_one(
        &(pd_one_matrix){.a = a, .b = b, .result = {x}, .cutoff = DBL_EPSILON});
    return status == POLYAD_ERROR_DATA
               ? PD_FAIL(status, "the matrix to factor %s", polyad_last_error())
               : status;
}

polyad_status pd_orthogonal_basis(const polyad_tensor *a, const polyad_tensor *q) {
    PD_TRY(pd_check_factorable(a));
    PD_AUTO(pd_scope) scope = {0};
    pd_householder h;
    PD_TRY(pd_householder_of(&scope, a, q->extent[1], &h));
    PD_TRY(pd_householder_factor(&h, NULL));
    return pd_householder_basis(&h, q);
}

// Cholesky QR: with q' q = L L', the result is q L'^-1.
polyad_status pd_straighten_columns(const polyad_tensor *q) {
    const int64_t n = q->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor gram = pd_scope_matrix(&scope, q->type, n, n);
    double *scales = pd_scope_array(&scope, n, sizeof *scales);
    PD_TRY(scope.status);
    PD_TRY(pd_adjoint_matmul(q, q, &gram));
    for (int64_t i = 0; i < n; i++)
        scales[i] = 1 / sqrt(creal(pd_entry(&gram, i, i)));
    double squares = 0;
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j < n; j++) {
            const pd_scalar cosine = j > i ? 0 : pd_entry(&gram, i, j) * scales[i] * scales[j];
            pd_set_entry(&gram, i, j, cosine);
            squares += pd_squared_magnitude(cosine - (i == j));
        }
    }
    if (!(squares < 0.25) || !pd_cholesky(&gram))
        return pd_orthogonal_basis(q, q);
    {
        PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
        const lapack_int size = (lapack_int)n;
        PD_TRY(pd_lapack_status(
            pd_is_complex(q->type)
                ? LAPACKE_ztrtri_work(LAPACK_COL_MAJOR, 'U', 'N', size, gram.data, size)
                : LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'U', 'N', size, gram.data, size),
            "a triangular inverse"));
    }
    const polyad_tensor given = pd_scope_copy(&scope, q->type, q);
    PD_TRY(scope.status);
    pd_scale_mode(&gram, 1, scales, &gram);
    return pd_matmul_adjoint(&given, &gram, q);
}

polyad_status pd_eigenvectors(const polyad_tensor *a, const polyad_tensor *vectors) {
    const lapack_int n = (lapack_int)a->extent[0];
    PD_TRY(pd_check_factorable(a));
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor work = pd_column_major(&scope, a->type, n, n);
    const polyad_tensor right = pd_column_major(&scope, a->type, n, n);
    double *values = pd_scope_array(&scope, 2 * (int64_t)n, sizeof *values);
    PD_TRY(scope.status);
    PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
    pd_copy(a, &work);
    PD_TRY(pd_lapack_status(pd_is_complex(a->type)
                                ? LAPACKE_zgeev(LAPACK_COL_MAJOR, 'N', 'V', n, work.data, n,
                                                (void *)values, NULL, 1, right.data, n)
                                : LAPACKE_dgeev(LAPACK_COL_MAJOR, 'N', 'V', n, work.data, n, values,
                                                values + n, NULL, 1, right.data, n),
                            "an eigenvalue decomposition"));
    pd_copy(&right, vectors);
    return POLYAD_OK;
}
