// Least squares of least norm. With T the tall one of A and A', scaling T's columns changes no
// solution if its rank is full, so that case goes through the QR factorization of a scaled T.
// Graded rows are sorted and the columns pivoted, which keeps each row's error small against that
// row. Any other matrix goes through its truncated SVD.
#include "tensor/linalg/blas_threads.h"
#include "tensor/linalg/householder.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/one_matrix.h"
#include "tensor/linalg/scales.h"

#include <stdlib.h>

typedef struct {
    double factor;
    int64_t row;
} sized_row;

typedef struct {
    pd_householder h; // of T, scaled and in the orders below
    double *columns;  // their factors, in T's own order
    double column_spread;
    int64_t *row_order, *column_order; // NULL unless the rows are graded
} tall_factors;

static int compare_rows(const void *first, const void *second) {
    const sized_row *a = first;
    const sized_row *b = second;
    return a->factor != b->factor ? (a->factor > b->factor) - (a->factor < b->factor)
                                  : (a->row > b->row) - (a->row < b->row);
}

// Row i of x becomes what was row order[i], or the reverse. A NULL order changes nothing.
static polyad_status reorder(const polyad_tensor *x, const int64_t *order, bool is_back) {
    if (!order)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    pd_scalar *column = pd_scope_array(&scope, x->extent[0], sizeof *column);
    PD_TRY(scope.status);
    for (int64_t j = 0; j < x->extent[1]; j++) {
        for (int64_t i = 0; i < x->extent[0]; i++)
            column[i] = pd_entry(x, is_back ? i : order[i], j);
        for (int64_t i = 0; i < x->extent[0]; i++)
            pd_set_entry(x, is_back ? order[i] : i, j, column[i]);
    }
    return POLYAD_OK;
}

static polyad_status factor_graded(pd_scope *scope, const double *rows, tall_factors *f) {
    const int64_t m = f->h.m;
    sized_row *sorted = pd_scope_array(scope, m, sizeof *sorted);
    lapack_int *pivots = pd_scope_zeros(scope, f->h.n, sizeof *pivots);
    f->row_order = pd_scope_array(scope, m, sizeof *f->row_order);
    f->column_order = pd_scope_array(scope, f->h.n, sizeof *f->column_order);
    PD_TRY(scope->status);
    for (int64_t i = 0; i < m; i++) {
        bool is_zero = rows[i] == 1;
        for (int64_t j = 0; is_zero && j < f->h.n; j++)
            is_zero = pd_entry(&f->h.factors, i, j) == 0;
        sorted[i] = (sized_row){.factor = is_zero ? DBL_MAX : rows[i], .row = i};
    }
    qsort(sorted, (size_t)m, sizeof *sorted, compare_rows);
    for (int64_t i = 0; i < m; i++)
        f->row_order[i] = sorted[i].row;
    PD_TRY(reorder(&f->h.factors, f->row_order, false));
    PD_TRY(pd_householder_factor(&f->h, pivots));
    for (int64_t j = 0; j < f->h.n; j++)
        f->column_order[j] = pivots[j] - 1;
    return POLYAD_OK;
}

static polyad_status factor(pd_scope *scope, const polyad_tensor *tall, bool conjugates,
                            tall_factors *f) {
    *f = (tall_factors){.columns = pd_scope_array(scope, tall->extent[1], sizeof *f->columns)};
    double *rows = pd_scope_array(scope, tall->extent[0], sizeof *rows);
    PD_TRY(pd_householder_of(scope, tall, 0, &f->h));
    if (conjugates)
        pd_conjugate(&f->h.factors);
    f->column_spread = pd_equilibrate(&f->h.factors, 1, f->columns);
    return pd_find_scales(&f->h.factors, 0, rows) > PD_GRADED_SPREAD
               ? factor_graded(scope, rows, f)
               : pd_householder_factor(&f->h, NULL);
}

static polyad_status clears_cutoff(const polyad_tensor *tall, double cutoff, bool *clears) {
    const int64_t n = tall->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    double *values = pd_scope_array(&scope, n, sizeof *values);
    PD_TRY(scope.status);
    PD_TRY(pd_svd(tall, NULL, values, NULL));
    *clears = values[n - 1] > cutoff * values[0];
    return POLYAD_OK;
}

// An estimate settles most cases; then the singular values under each of two scalings do.
static polyad_status has_full_rank(const pd_one_matrix *job, const polyad_tensor *tall,
                                   const tall_factors *f, bool *is_full) {
    const pd_householder *h = &f->h;
    double reciprocal = 0;
    {
        PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
        PD_TRY(pd_lapack_status(PD_LAPACK(tall->type, dtrcon, ztrcon, '1', 'U', 'N', h->n,
                                          h->factors.data, h->m, &reciprocal),
                                "a condition estimate"));
    }
    *is_full = reciprocal > 10 * h->n * job->cutoff * (job->ignores_scales ? 1 : f->column_spread);
    if (*is_full || !job->ignores_scales)
        return POLYAD_OK;
    for (int64_t i = 0; i < h->n; i++)
        if (pd_entry(&h->factors, i, i) == 0)
            return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor r = pd_scope_matrix(&scope, h->factors.type, h->n, h->n);
    const polyad_tensor scaled = pd_column_major(&scope, tall->type, h->m, f->row_order ? h->n : 0);
    double *factors = pd_scope_array(&scope, h->m, sizeof *factors);
    PD_TRY(scope.status);
    pd_householder_triangle(h, &r);
    PD_TRY(clears_cutoff(&r, job->cutoff, is_full));
    if (*is_full || !f->row_order)
        return POLYAD_OK;
    pd_copy(tall, &scaled);
    pd_equilibrate(&scaled, 0, factors);
    pd_equilibrate(&scaled, 1, factors);
    return clears_cutoff(&scaled, job->cutoff, is_full);
}

static void divide_by_triangle(const pd_householder *h, char form, const polyad_tensor *x) {
    PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
    PD_LAPACK(x->type, dtrtrs_work, ztrtrs_work, 'U', form, 'N', h->n, (lapack_int)x->extent[1],
              h->factors.data, h->m, x->data, h->m);
}

// `x` is as tall as T. It starts with the right side in its first rows, and ends with the solution.
static polyad_status solve_factored(const tall_factors *f, bool is_wide, const polyad_tensor *x) {
    const polyad_tensor head = pd_range(x, 0, 0, f->h.n);
    if (is_wide) {
        pd_scale_mode(&head, 0, f->columns, &head);
        PD_TRY(reorder(&head, f->column_order, false));
        divide_by_triangle(&f->h, pd_is_complex(x->type) ? 'C' : 'T', x);
        if (!(pd_norm(&head) <= DBL_MAX)) // LAPACKE would refuse it
            return PD_FAIL(POLYAD_ERROR_DATA, "gives a result that is too large for float64");
        PD_TRY(pd_householder_apply(&f->h, false, x));
        return reorder(x, f->row_order, true);
    }
    PD_TRY(reorder(x, f->row_order, false));
    PD_TRY(pd_householder_apply(&f->h, true, x));
    divide_by_triangle(&f->h, 'N', x);
    PD_TRY(reorder(&head, f->column_order, true));
    pd_scale_mode(&head, 0, f->columns, &head);
    return POLYAD_OK;
}

// The same by V S^-1 U', over the singular values that clear the cutoff.
static polyad_status solve_truncated(const pd_one_matrix *job, const polyad_tensor *x,
                                     int64_t *rank) {
    const int64_t m = job->a->extent[0];
    const int64_t n = job->a->extent[1];
    const int64_t k = pd_min(m, n);
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor left = pd_column_major(&scope, x->type, m, k);
    polyad_tensor right = pd_column_major(&scope, x->type, k, n);
    polyad_tensor coordinates = pd_column_major(&scope, x->type, k, x->extent[1]);
    double *values = pd_scope_array(&scope, k, sizeof *values);
    PD_TRY(scope.status);
    PD_TRY(pd_svd(job->a, &left, values, &right));
    if (values[0] > DBL_MAX)
        return PD_FAIL(POLYAD_ERROR_DATA, "has a norm that is too large for float64");
    const double least = job->cutoff * values[0];
    for (*rank = 0; *rank < k && values[*rank] > least; ++*rank)
        values[*rank] = 1 / values[*rank];
    left.extent[1] = right.extent[0] = coordinates.extent[0] = *rank;
    const polyad_tensor given = pd_range(x, 0, 0, m);
    const polyad_tensor solution = pd_range(x, 0, 0, n);
    PD_TRY(pd_adjoint_matmul(&left, &given, &coordinates));
    pd_scale_mode(&coordinates, 0, values, &coordinates);
    return pd_adjoint_matmul(&right, &coordinates, &solution);
}

polyad_status pd_least_squares_one(const pd_one_matrix *job) {
    const polyad_tensor *out = job->result[0];
    const bool is_wide = job->a->extent[0] < job->a->extent[1];
    const polyad_tensor tall = is_wide ? pd_transposed(job->a) : pd_view(job->a);
    int64_t rank = tall.extent[1];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor x = pd_column_major(&scope, out->type, tall.extent[0], out->extent[1]);
    PD_TRY(scope.status);
    const polyad_tensor given = pd_range(&x, 0, 0, job->a->extent[0]);
    pd_fill(0, &x);
    if (rank > 0) {
        if (job->b)
            pd_copy(job->b, &given);
        else
            pd_set_identity(&given);
        tall_factors f;
        bool is_full = false;
        PD_TRY(factor(&scope, &tall, is_wide, &f));
        PD_TRY(has_full_rank(job, &tall, &f, &is_full));
        PD_TRY(is_full ? solve_factored(&f, is_wide, &x) : solve_truncated(job, &x, &rank));
    }
    pd_copy(&x, out); // the output's extents decide
    if (job->result[1])
        pd_set_entry(job->result[1], 0, 0, (double)rank);
    return POLYAD_OK;
}
