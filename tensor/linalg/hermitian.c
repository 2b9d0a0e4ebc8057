// Cholesky factors and eigenvectors of a matrix that is checked to be Hermitian.
#include "tensor/linalg/blas_threads.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/one_matrix.h"
#include "tensor/linalg/operands.h"
#include "tensor/linalg/scales.h"

#include <math.h>

enum {
    BLOCK = 16 // both triangles of such a block stay in the cache
};

// Puts the mean of both triangles into the lower one of a column-major matrix. Entries (i, j) and
// (j, i) may differ by the tolerance times sizes[i] sizes[j].
static polyad_status make_hermitian(const polyad_tensor *a, double tolerance, const double *sizes) {
    const int64_t n = a->extent[0];
    const bool is_complex = pd_is_complex(a->type);
    for (int64_t first = 0; first < n; first += BLOCK) {
        for (int64_t i = first; i < n; i++) {
            for (int64_t j = first; j < pd_min(first + BLOCK, i + 1); j++) {
                double *lower = pd_advance(a->type, a->data, j * n + i);
                const double *upper = pd_advance(a->type, a->data, i * n + j);
                const double real_gap = upper[0] - lower[0];
                const double imaginary_gap = is_complex ? -upper[1] - lower[1] : 0;
                if (fabs(real_gap) + fabs(imaginary_gap) > tolerance * sizes[i] * sizes[j])
                    return i == j ? PD_FAIL(POLYAD_ERROR_DATA,
                                            "is not Hermitian: its entry [%" PRId64 ", %" PRId64
                                            "] is not real",
                                            i, i)
                                  : PD_FAIL(POLYAD_ERROR_DATA,
                                            "is not %s: its entries [%" PRId64 ", %" PRId64
                                            "] and [%" PRId64 ", %" PRId64 "] miss that by %.2g",
                                            is_complex ? "Hermitian" : "symmetric", i, j, j, i,
                                            hypot(real_gap, imaginary_gap));
                lower[0] += real_gap / 2;
                if (is_complex)
                    lower[1] += imaginary_gap / 2;
            }
        }
    }
    return POLYAD_OK;
}

// Of a matrix with a diagonal near 1, so that its condition is as good as any scaling makes it.
static polyad_status factor_definite(const polyad_tensor *work, double norm) {
    const lapack_int n = (lapack_int)work->extent[0];
    PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
    const lapack_int order = PD_LAPACK(work->type, dpotrf_work, zpotrf_work, 'L', n, work->data, n);
    if (order != 0)
        return PD_FAIL(POLYAD_ERROR_DATA,
                       "is not positive definite: its leading %d x %d block is not", (int)order,
                       (int)order);
    double reciprocal = 0;
    const lapack_int info =
        PD_LAPACK(work->type, dpocon, zpocon, 'L', n, work->data, n, norm, &reciprocal);
    PD_TRY(pd_lapack_status(info == LAPACK_WORK_MEMORY_ERROR ? info : 0, "a condition estimate"));
    if (!(reciprocal >= PD_SINGULAR))
        return PD_FAIL(POLYAD_ERROR_DATA,
                       "is not positive definite: it is singular in double precision");
    return POLYAD_OK;
}

polyad_status pd_cholesky_one(const pd_one_matrix *job) {
    const int64_t n = job->a->extent[0];
    if (n == 0)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor work = pd_column_major(&scope, job->a->type, n, n);
    double *sizes = pd_scope_array(&scope, 2 * n, sizeof *sizes);
    PD_TRY(scope.status);
    double *factors = sizes + n;
    pd_copy(job->a, &work);
    for (int64_t i = 0; i < n; i++) {
        const double diagonal = creal(pd_entry(&work, i, i));
        if (diagonal <= 0)
            return PD_FAIL(POLYAD_ERROR_DATA,
                           "is not positive definite: its entry [%" PRId64 ", %" PRId64 "] is %g",
                           i, i, diagonal);
        sizes[i] = sqrt(diagonal);
        factors[i] = pd_inverse_power(sizes[i]);
    }
    PD_TRY(make_hermitian(&work, pd_hermitian_tolerance(job->a->type), sizes));
    pd_scale_mode(&work, 0, factors, &work);
    pd_scale_mode(&work, 1, factors, &work);
    PD_TRY(factor_definite(&work, pd_row_sums(&work, sizes)));
    const int64_t parts = pd_parts(work.type);
    for (int64_t j = 0; j < n; j++) {
        sizes[j] = 1 / factors[j];
        double *column = pd_advance(work.type, work.data, j * n);
        for (int64_t i = 0; i < j * parts; i++)
            column[i] = 0;
    }
    pd_scale_mode(&work, 0, sizes, &work);
    pd_copy(&work, job->result[0]);
    return POLYAD_OK;
}

polyad_status pd_eigh_one(const pd_one_matrix *job) {
    const int64_t n = job->a->extent[0];
    if (n == 0)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor work = pd_column_major(&scope, job->a->type, n, n);
    double *sizes = pd_scope_array(&scope, n, sizeof *sizes);
    double *falling = pd_scope_array(&scope, n, sizeof *falling);
    PD_TRY(scope.status);
    pd_copy(job->a, &work);
    double largest = 0;
    const double *parts = work.data;
    for (int64_t i = 0; i < n * n * pd_parts(work.type); i++)
        largest = fabs(parts[i]) > largest ? fabs(parts[i]) : largest;
    for (int64_t i = 0; i < n; i++)
        sizes[i] = sqrt(largest);
    PD_TRY(make_hermitian(&work, pd_hermitian_tolerance(job->a->type), sizes));
    polyad_tensor reversed = {0};
    if (job->result[1]) {
        reversed = pd_range(job->result[1], 1, n - 1, n);
        reversed.stride[1] = -reversed.stride[1];
    }
    PD_TRY(pd_eigh(&work, falling, job->result[1] ? &reversed : NULL));
    for (int64_t i = 0; job->result[0] && i < n; i++)
        pd_set_entry(job->result[0], i, 0, falling[n - 1 - i]);
    return POLYAD_OK;
}
