#include "tensor/linalg/lapack.h"

#include "tensor/dense/check.h"
#include "tensor/linalg/blas_threads.h"

#include <lapacke.h>

// LAPACK counts entries and workspace in 32 bits.
static const double MOST_ENTRIES = INT32_MAX / 4;

// Row-major LAPACKE calls would copy once more.
static polyad_tensor column_major(pd_scope *scope, polyad_type type, int64_t rows,
                                  int64_t columns) {
    const polyad_tensor transposed = pd_scope_matrix(scope, pd_double_type(type), columns, rows);
    return pd_transposed(&transposed);
}

// LAPACK can loop for ever on an infinity.
static polyad_status check_input(const polyad_tensor *a) {
    if ((double)a->extent[0] * (double)a->extent[1] > MOST_ENTRIES)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "a %s matrix is too large to factor", PD_SHAPE(a));
    return pd_check_finite("the matrix to factor", a);
}

static polyad_status status_of(lapack_int info, const char *what) {
    if (info == LAPACK_WORK_MEMORY_ERROR)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "no memory for the workspace of %s", what);
    return info ? PD_FAIL(POLYAD_ERROR_NUMERIC, "%s failed (LAPACK's code %d)", what, (int)info)
                : POLYAD_OK;
}

static void copy_corner(const polyad_tensor *from, const polyad_tensor *to) {
    if (to)
        pd_copy(from, to); // the output's extents decide
}

polyad_status pd_eigh(const polyad_tensor *a, double *values, const polyad_tensor *vectors) {
    const lapack_int n = (lapack_int)a->extent[0];
    PD_TRY(check_input(a));
    if (n == 0)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor work = column_major(&scope, a->type, n, n);
    double *rising = pd_scope_array(&scope, n, sizeof *rising);
    PD_TRY(scope.status);
    pd_copy(a, &work);
    PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
    const char job = vectors ? 'V' : 'N';
    PD_TRY(status_of(pd_is_complex(a->type)
                         ? LAPACKE_zheevd(LAPACK_COL_MAJOR, job, 'L', n, work.data, n, rising)
                         : LAPACKE_dsyevd(LAPACK_COL_MAJOR, job, 'L', n, work.data, n, rising),
                     "an eigenvalue decomposition"));
    for (lapack_int i = 0; values && i < n; i++)
        values[i] = rising[n - 1 - i];
    work = pd_range(&work, 1, n - 1, n);
    work.stride[1] = -n;
    copy_corner(&work, vectors);
    return POLYAD_OK;
}

polyad_status pd_svd(const polyad_tensor *a, const polyad_tensor *left, double *values,
                     const polyad_tensor *right) {
    const lapack_int m = (lapack_int)a->extent[0];
    const lapack_int n = (lapack_int)a->extent[1];
    const lapack_int k = m < n ? m : n;
    PD_TRY(check_input(a));
    if (k == 0)
        return POLYAD_OK;
    const char job = left || right ? 'S' : 'N';
    const bool is_complex = pd_is_complex(a->type);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor work = column_major(&scope, a->type, m, n);
    const polyad_tensor u = column_major(&scope, a->type, m, job == 'S' ? k : 0);
    const polyad_tensor v = column_major(&scope, a->type, k, job == 'S' ? n : 0);
    double *spare = pd_scope_array(&scope, 2 * (int64_t)k, sizeof *spare);
    PD_TRY(scope.status);
    double *s = values ? values : spare + k;
    PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
    pd_copy(a, &work);
    lapack_int info =
        is_complex
            ? LAPACKE_zgesdd(LAPACK_COL_MAJOR, job, m, n, work.data, m, s, u.data, m, v.data, k)
            : LAPACKE_dgesdd(LAPACK_COL_MAJOR, job, m, n, work.data, m, s, u.data, m, v.data, k);
    if (info > 0) { // divide and conquer can fail on finite input
        pd_copy(a, &work);
        info = is_complex ? LAPACKE_zgesvd(LAPACK_COL_MAJOR, job, job, m, n, work.data, m, s,
                                           u.data, m, v.data, k, spare)
                          : LAPACKE_dgesvd(LAPACK_COL_MAJOR, job, job, m, n, work.data, m, s,
                                           u.data, m, v.data, k, spare);
    }
    PD_TRY(status_of(info, "a singular value decomposition"));
    copy_corner(&u, left);
    copy_corner(&v, right);
    return POLYAD_OK;
}
