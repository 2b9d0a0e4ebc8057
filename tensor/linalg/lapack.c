#include "tensor/linalg/lapack.h"

#include "tensor/linalg/blas_threads.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/operands.h"

#include <math.h>

static void copy_corner(const polyad_tensor *from, const polyad_tensor *to) {
    if (to)
        pd_copy(from, to); // the output's extents decide
}

// Overwrites `work` with the last `count` eigenvectors. Returns LAPACK's code.
static lapack_int some_eigenvectors(pd_scope *scope, polyad_tensor *work, lapack_int count,
                                    double *rising) {
    const lapack_int n = (lapack_int)work->extent[0];
    const polyad_tensor found = pd_column_major(scope, work->type, n, count);
    lapack_int *support = pd_scope_array(scope, 2 * (int64_t)n, sizeof *support);
    if (scope->status != POLYAD_OK)
        return LAPACK_WORK_MEMORY_ERROR;
    lapack_int total = 0;
    const lapack_int info =
        pd_is_complex(work->type)
            ? LAPACKE_zheevr(LAPACK_COL_MAJOR, 'V', 'I', 'L', n, work->data, n, 0, 0, n - count + 1,
                             n, 0, &total, rising, found.data, n, support)
            : LAPACKE_dsyevr(LAPACK_COL_MAJOR, 'V', 'I', 'L', n, work->data, n, 0, 0, n - count + 1,
                             n, 0, &total, rising, found.data, n, support);
    if (info == 0 && total == count)
        *work = found;
    return info ? info : total != count;
}

polyad_status pd_eigh(const polyad_tensor *a, double *values, const polyad_tensor *vectors) {
    const lapack_int n = (lapack_int)a->extent[0];
    const lapack_int count = vectors ? (lapack_int)vectors->extent[1] : n;
    PD_TRY(pd_check_factorable(a));
    if (count == 0)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor work = pd_column_major(&scope, a->type, n, n);
    double *rising = pd_scope_array(&scope, n, sizeof *rising);
    PD_TRY(scope.status);
    PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
    pd_copy(a, &work);
    const bool wants_few = count <= n / 6;
    if (!wants_few || some_eigenvectors(&scope, &work, count, rising) != 0) {
        PD_TRY(scope.status);
        const char job = vectors ? 'V' : 'N';
        if (wants_few)
            pd_copy(a, &work);
        PD_TRY(pd_lapack_status(
            pd_is_complex(a->type)
                ? LAPACKE_zheevd(LAPACK_COL_MAJOR, job, 'L', n, work.data, n, rising)
                : LAPACKE_dsyevd(LAPACK_COL_MAJOR, job, 'L', n, work.data, n, rising),
            "an eigenvalue decomposition"));
    }
    const int64_t last = work.extent[1] - 1;
    for (lapack_int i = 0; values && i < count; i++)
        values[i] = rising[last - i];
    work = pd_range(&work, 1, last, count);
    work.stride[1] = -n;
    copy_corner(&work, vectors);
    return POLYAD_OK;
}

polyad_status pd_svd(const polyad_tensor *a, const polyad_tensor *left, double *values,
                     const polyad_tensor *right) {
    const lapack_int m = (lapack_int)a->extent[0];
    const lapack_int n = (lapack_int)a->extent[1];
    const lapack_int k = m < n ? m : n;
    PD_TRY(pd_check_factorable(a));
    if (k == 0)
        return POLYAD_OK;
    const bool is_complete = (left && left->extent[1] > k) || (right && right->extent[0] > k);
    const char job = (char)(is_complete ? 'A' : left || right ? 'S' : 'N');
    const lapack_int v_rows = is_complete ? n : k;
    const bool is_complex = pd_is_complex(a->type);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor work = pd_column_major(&scope, a->type, m, n);
    const polyad_tensor u = pd_column_major(&scope, a->type, m,
                                            job == 'N'    ? 0
                                            : is_complete ? m
                                                          : k);
    const polyad_tensor v = pd_column_major(&scope, a->type, v_rows, job == 'N' ? 0 : n);
    double *spare = pd_scope_array(&scope, 2 * (int64_t)k, sizeof *spare);
    PD_TRY(scope.status);
    double *s = values ? values : spare + k;
    PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
    pd_copy(a, &work);
    lapack_int info = is_complex ? LAPACKE_zgesdd(LAPACK_COL_MAJOR, job, m, n, work.data, m, s,
                                                  u.data, m, v.data, v_rows)
                                 : LAPACKE_dgesdd(LAPACK_COL_MAJOR, job, m, n, work.data, m, s,
                                                  u.data, m, v.data, v_rows);
    if (info > 0) { // divide and conquer can fail on finite input
        pd_copy(a, &work);
        info = is_complex ? LAPACKE_zgesvd(LAPACK_COL_MAJOR, job, job, m, n, work.data, m, s,
                                           u.data, m, v.data, v_rows, spare)
                          : LAPACKE_dgesvd(LAPACK_COL_MAJOR, job, job, m, n, work.data, m, s,
                                           u.data, m, v.data, v_rows, spare);
    }
    PD_TRY(pd_lapack_status(info, "a singular value decomposition"));
    copy_corner(&u, left);
    copy_corner(&v, right);
    return POLYAD_OK;
}

polyad_status pd_graded_svd(const polyad_tensor *a, const polyad_tensor *left, double *values,
                            const polyad_tensor *right) {
    const lapack_int m = (lapack_int)a->extent[0];
    const lapack_int n = (lapack_int)a->extent[1];
    PD_TRY(pd_check_factorable(a));
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor work = pd_column_major(&scope, a->type, m, n);
    const polyad_tensor u = pd_column_major(&scope, a->type, m, n);
    const polyad_tensor v = pd_column_major(&scope, a->type, n, n);
    PD_TRY(scope.status);
    PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
    pd_copy(a, &work);
    double figures[7];
    lapack_int counts[3];
    PD_TRY(pd_lapack_status(PD_LAPACK(a->type, dgejsv, zgejsv, 'F', 'U', 'V', 'N', 'N', 'N', m, n,
                                      work.data, m, values, u.data, m, v.data, n, figures, counts),
                            "a singular value decomposition"));
    for (lapack_int i = 0; i < n; i++)
        values[i] *= figures[0] / figures[1];
    const polyad_tensor transposed = pd_transposed(&v);
    pd_conjugate(&v);
    pd_copy(&u, left);
    pd_copy(&transposed, right);
    return POLYAD_OK;
}

// By Cholesky, into the lower triangle; false unless the matrix is safely positive definite.
static bool invert_definite(const polyad_tensor *work, double epsilon) {
    const lapack_int n = (lapack_int)work->extent[0];
    const bool is_complex = pd_is_complex(work->type);
    double largest = 0;
    for (lapack_int i = 0; i < n; i++)
        largest = fmax(largest, creal(pd_entry(work, i, i)));
    bool is_safe = (is_complex ? LAPACKE_zpotrf_work(LAPACK_COL_MAJOR, 'L', n, work->data, n)
                               : LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', n, work->data, n)) == 0;
    for (lapack_int i = 0; is_safe && i < n; i++)
        is_safe = pd_squared_magnitude(pd_entry(work, i, i)) > 1e3 * epsilon * largest;
    return is_safe &&
           (is_complex ? LAPACKE_zpotri_work(LAPACK_COL_MAJOR, 'L', n, work->data, n)
                       : LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'L', n, work->data, n)) == 0;
}

polyad_status pd_invert_positive(const polyad_tensor *a, double epsilon, const polyad_tensor *out) {
    const int64_t n = a->extent[0];
    PD_TRY(pd_check_factorable(a));
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor work = pd_column_major(&scope, a->type, n, n);
    const polyad_tensor vectors = pd_column_major(&scope, a->type, n, n);
    double *values = pd_scope_array(&scope, n, sizeof *values);
    PD_TRY(scope.status);
    PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
    pd_copy(a, &work);
    if (n > 0 && !invert_definite(&work, epsilon)) {
        PD_TRY(pd_eigh(a, values, &vectors));
        const double cutoff = values[0] * (double)n * epsilon;
        for (int64_t i = 0; i < n; i++)
            values[i] = values[i] > cutoff && values[i] > 0 ? 1 / sqrt(values[i]) : 0;
        pd_scale_mode(&vectors, 1, values, &vectors);
        PD_TRY(pd_matmul_adjoint(&vectors, &vectors, &work));
    }
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            pd_set_entry(out, i, j, j <= i ? pd_entry(&work, i, j) : conj(pd_entry(&work, j, i)));
    return POLYAD_OK;
}

polyad_status pd_orthonormalize(const polyad_tensor *a, const polyad_tensor *out) {
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor left = pd_scope_matrix(&scope, out->type, a->extent[0], a->extent[1]);
    const polyad_tensor right = pd_scope_matrix(&scope, out->type, a->extent[1], a->extent[1]);
    PD_TRY(scope.status);
    PD_TRY(pd_svd(a, &left, NULL, &right));
    return pd_matmul(&left, &right, out);
}
