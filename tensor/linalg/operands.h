// What every call of LAPACK needs.
#pragma once

#include "tensor/dense/check.h"

#include <lapacke.h>

// The real or the complex routine, where both take the same arguments.
#define PD_LAPACK(type, real_routine, complex_routine, ...)                                        \
    (pd_is_complex(type) ? LAPACKE_##complex_routine(LAPACK_COL_MAJOR, __VA_ARGS__)                \
                         : LAPACKE_##real_routine(LAPACK_COL_MAJOR, __VA_ARGS__))

// A reciprocal condition number below this means singular: rounding the entries could make it 0.
#define PD_SINGULAR (4 * DBL_EPSILON)

// In double precision. Row-major LAPACKE calls would copy once more. A complex matrix gets a spare
// column, since OpenBLAS's zgemv reads one element past a row that it is given.
static inline polyad_tensor pd_column_major(pd_scope *scope, polyad_type type, int64_t rows,
                                            int64_t columns) {
    polyad_tensor transposed =
        pd_scope_matrix(scope, pd_double_type(type), columns + pd_is_complex(type), rows);
    transposed.extent[0] = columns;
    return pd_transposed(&transposed);
}

// LAPACK counts entries and workspace in 32 bits, and can loop for ever on an infinity.
static inline polyad_status pd_check_factorable(const polyad_tensor *a) {
    if ((double)a->extent[0] * (double)a->extent[1] > INT32_MAX / 4.0)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "a %s matrix is too large to factor", PD_SHAPE(a));
    return pd_check_finite("the matrix to factor", a);
}

static inline polyad_status pd_lapack_status(lapack_int info, const char *what) {
    if (info == LAPACK_WORK_MEMORY_ERROR)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "no memory for the workspace of %s", what);
    return info ? PD_FAIL(POLYAD_ERROR_NUMERIC, "%s failed (LAPACK's code %d)", what, (int)info)
                : POLYAD_OK;
}
