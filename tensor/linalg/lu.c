// Linear systems and determinants, by elimination with partial pivoting on a scaled matrix.
//
// No scaling of rows and columns brings the condition number below the Perron root of |A^-1| |A|,
// and scaling the columns by its vector x and the rows by 1 / (|A| x) reaches it (Bauer's theorem).
// So a matrix is called singular only after that scaling has been tried.
#include "tensor/linalg/blas_threads.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/one_matrix.h"
#include "tensor/linalg/operands.h"
#include "tensor/linalg/scales.h"

#include <math.h>

enum {
    MOST_RESCALINGS = 3,
    POWER_STEPS = 4
};

static const double SUSPECT = 1e-6; // a reciprocal condition that grading may have caused

// diag(rows) a diag(columns) = P L U
typedef struct {
    lapack_int n;
    polyad_tensor factors;
    polyad_tensor scaled; // kept only if a is graded or nearly singular
    lapack_int *pivots;
    double *rows, *columns, *spare;
    bool has_zero_pivot;
    double reciprocal_condition;
} lu;

// Copies x with its rows scaled.
static void copy_scaled(const polyad_tensor *x, const double *rows, const polyad_tensor *out) {
    pd_copy(x, out);
    pd_scale_mode(out, 0, rows, out);
}

static polyad_status eliminate(lu *f, bool needs_condition) {
    const polyad_type type = f->factors.type;
    const double norm = needs_condition ? pd_row_sums(&f->factors, f->spare) : 0;
    PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
    f->has_zero_pivot = PD_LAPACK(type, dgetrf_work, zgetrf_work, f->n, f->n, f->factors.data, f->n,
                                  f->pivots) != 0;
    f->reciprocal_condition = 0;
    if (f->has_zero_pivot || !needs_condition)
        return POLYAD_OK;
    // A negative code stands for factors that have overflowed.
    const lapack_int info = PD_LAPACK(type, dgecon, zgecon, 'I', f->n, f->factors.data, f->n, norm,
                                      &f->reciprocal_condition);
    return pd_lapack_status(info == LAPACK_WORK_MEMORY_ERROR ? info : 0, "a condition estimate");
}

static void substitute(const lu *f, const polyad_tensor *b) {
    PD_AUTO(pd_serial_blas) serial = pd_serial_blas_start();
    PD_LAPACK(b->type, dgetrs_work, zgetrs_work, 'N', f->n, (lapack_int)b->extent[1],
              f->factors.data, f->n, f->pivots, b->data, f->n);
}

// y = |a| x, scaled to a sum of 1. False if it is not finite.
static bool times_moduli(const polyad_tensor *a, const double *x, double *y) {
    const int64_t n = a->extent[0];
    for (int64_t i = 0; i < n; i++)
        y[i] = 0;
    for (int64_t j = 0; j < n; j++) {
        for (int64_t i = 0; i < n; i++) {
            const pd_scalar value = pd_entry(a, i, j);
            y[i] += (fabs(creal(value)) + fabs(cimag(value))) * x[j];
        }
    }
    double sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += y[i];
    for (int64_t i = 0; i < n; i++)
        y[i] = fmax(y[i] / sum, 0x1p-400);
    return sum > 0 && isfinite(sum);
}

// Gives `scaled` Bauer's scaling, as far as the factors tell it. It spoils a zero pivot.
static bool rescale(const lu *f, const polyad_tensor *inverse) {
    const int64_t n = f->n;
    double *x = f->spare;
    double *y = x + n;
    for (int64_t i = 0; i < n; i++) {
        x[i] = 1;
        if (pd_entry(&f->factors, i, i) == 0)
            pd_set_entry(&f->factors, i, i, DBL_EPSILON);
    }
    pd_set_identity(inverse);
    substitute(f, inverse);
    for (int step = 0; step < POWER_STEPS; step++)
        if (!times_moduli(&f->scaled, x, y) || !times_moduli(inverse, y, x))
            return false;
    // The factors are centred on 1, so that their products stay in range.
    double exponents = 0;
    for (int64_t j = 0; j < n; j++)
        exponents += ilogb(x[j]);
    for (int64_t j = 0; j < n; j++) {
        x[j] = ldexp(1, ilogb(x[j]) - (int)(exponents / (double)n));
        if (!isnormal(f->columns[j] * x[j]))
            return false;
    }
    pd_scale_mode(&f->scaled, 1, x, inverse);
    pd_find_scales(inverse, 0, y);
    for (int64_t i = 0; i < n; i++)
        if (!isnormal(f->rows[i] * y[i]))
            return false;
    pd_scale_mode(inverse, 0, y, &f->scaled);
    for (int64_t i = 0; i < n; i++) {
        f->rows[i] *= y[i];
        f->columns[i] *= x[i];
    }
    return true;
}

// The scope owns the result. Without `needs_condition` that is found only for a graded matrix.
static polyad_status factor(pd_scope *scope, const polyad_tensor *a, bool needs_condition, lu *f) {
    const int64_t n = a->extent[0];
    *f = (lu){.n = (lapack_int)n,
              .factors = pd_column_major(scope, a->type, n, n),
              .pivots = pd_scope_array(scope, n, sizeof *f->pivots),
              .rows = pd_scope_array(scope, 4 * n, sizeof *f->rows)};
    PD_TRY(scope->status);
    f->columns = f->rows + n;
    f->spare = f->columns + n;
    pd_copy(a, &f->factors);
    const double row_spread = pd_equilibrate(&f->factors, 0, f->rows);
    const bool is_graded =
        row_spread * pd_equilibrate(&f->factors, 1, f->columns) > PD_GRADED_SPREAD;
    PD_TRY(eliminate(f, needs_condition || is_graded));
    if (!is_graded && (!needs_condition || f->reciprocal_condition >= PD_SINGULAR))
        return POLYAD_OK;
    f->scaled = pd_column_major(scope, a->type, n, n);
    PD_TRY(scope->status);
    copy_scaled(a, f->rows, &f->scaled);
    pd_scale_mode(&f->scaled, 1, f->columns, &f->scaled);
    if (f->reciprocal_condition >= SUSPECT)
        return POLYAD_OK;
    const polyad_tensor inverse = pd_column_major(scope, a->type, n, n);
    PD_TRY(scope->status);
    for (int attempt = 0; attempt < MOST_RESCALINGS && rescale(f, &inverse); attempt++) {
        const double before = f->reciprocal_condition;
        pd_copy(&f->scaled, &f->factors);
        PD_TRY(eliminate(f, true));
        if (f->reciprocal_condition >= PD_SINGULAR &&
            (f->reciprocal_condition >= SUSPECT || f->reciprocal_condition < 100 * before))
            break;
    }
    return POLYAD_OK;
}

static void copy_right_side(const lu *f, const polyad_tensor *b, const polyad_tensor *out) {
    if (b)
        pd_copy(b, out);
    else
        pd_set_identity(out);
    pd_scale_mode(out, 0, f->rows, out);
}

// The pivots suit these scales; a step of refinement makes the residual small in any others.
static polyad_status refine(const lu *f, const polyad_tensor *b, const polyad_tensor *x) {
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor residual = pd_column_major(&scope, x->type, f->n, x->extent[1]);
    PD_TRY(scope.status);
    copy_right_side(f, b, &residual);
    pd_scale(-1, &residual, &residual);
    PD_TRY(pd_matmul_with(PD_ACCUMULATE, &f->scaled, x, &residual));
    substitute(f, &residual);
    pd_map_tensors(PD_COMBINE, 1, x, -1, &residual, x);
    return POLYAD_OK;
}

polyad_status pd_solve_one(const pd_one_matrix *job) {
    const polyad_tensor *out = job->result[0];
    if (job->a->extent[0] == 0)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    lu f;
    PD_TRY(factor(&scope, job->a, true, &f));
    if (f.has_zero_pivot)
        return PD_FAIL(POLYAD_ERROR_DATA, "is singular");
    if (!(f.reciprocal_condition >= PD_SINGULAR))
        return PD_FAIL(POLYAD_ERROR_DATA,
                       "is singular in double precision: at best, its condition number is %.1g",
                       1 / f.reciprocal_condition);
    const polyad_tensor x = pd_column_major(&scope, out->type, f.n, out->extent[1]);
    PD_TRY(scope.status);
    copy_right_side(&f, job->b, &x);
    substitute(&f, &x);
    if (f.scaled.data)
        PD_TRY(refine(&f, job->b, &x));
    pd_scale_mode(&x, 0, f.columns, &x);
    pd_copy(&x, out);
    return POLYAD_OK;
}

// The determinant is mantissa 2^exponent.
static polyad_status find_determinant(const polyad_tensor *a, pd_scalar *mantissa,
                                      int64_t *exponent) {
    *mantissa = 1;
    *exponent = 0;
    if (a->extent[0] == 0)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    lu f;
    PD_TRY(factor(&scope, a, false, &f));
    for (lapack_int i = 0; i < f.n; i++) {
        *mantissa *= (f.pivots[i] == i + 1 ? 1 : -1) * pd_entry(&f.factors, i, i);
        const double scale = pd_inverse_power(fabs(creal(*mantissa)) + fabs(cimag(*mantissa)));
        *mantissa *= scale;
        *exponent -= ilogb(scale) + ilogb(f.rows[i]) + ilogb(f.columns[i]);
    }
    *mantissa = f.has_zero_pivot ? 0 : *mantissa;
    return POLYAD_OK;
}

polyad_status pd_determinant_one(const pd_one_matrix *job) {
    pd_scalar mantissa = 0;
    int64_t exponent = 0;
    PD_TRY(find_determinant(job->a, &mantissa, &exponent));
    const pd_scalar value =
        pd_complex(scalbln(creal(mantissa), exponent), scalbln(cimag(mantissa), exponent));
    if (cabs(value) > (pd_is_single(job->a->type) ? FLT_MAX : DBL_MAX))
        return PD_FAIL(POLYAD_ERROR_DATA,
                       "has a determinant of about 1e%.0f, too large for %s; slogdet gives its "
                       "logarithm",
                       (double)exponent * log10(2), polyad_type_name(job->a->type));
    pd_set_entry(job->result[0], 0, 0, value);
    return POLYAD_OK;
}

polyad_status pd_log_determinant_one(const pd_one_matrix *job) {
    pd_scalar mantissa = 0;
    int64_t exponent = 0;
    PD_TRY(find_determinant(job->a, &mantissa, &exponent));
    const double size = cabs(mantissa);
    pd_set_entry(job->result[0], 0, 0, size > 0 ? mantissa / size : 0);
    pd_set_entry(job->result[1], 0, 0, size > 0 ? log(size) + M_LN2 * (double)exponent : -INFINITY);
    return POLYAD_OK;
}
