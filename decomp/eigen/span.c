#include "decomp/eigen/span.h"

#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <polyad/decomp/tucker.h>

#include <math.h>
#include <string.h>

polyad_status pd_span_of(pd_scope *scope, const polyad_symmetric *a, double rounding,
                         pd_span *span) {
    const int64_t n = a->dimension;
    *span = (pd_span){.core = *a, .axes = pd_scope_matrix(scope, POLYAD_F64, n, n)};
    double *squares = pd_scope_array(scope, n, sizeof *squares);
    PD_TRY(scope->status);
    PD_AUTO(polyad_symmetric) fibres = {0};
    const polyad_tensor columns = pd_transposed(&span->axes);
    PD_TRY(polyad_symmetric_slices(a, 1, &fibres));
    PD_TRY(pd_adjoint_matmul(&fibres.entries, &fibres.entries, &span->axes));
    PD_TRY(pd_eigh(&span->axes, squares, &columns));
    // The Gram matrix is cheap, but can only show that no direction is near rounding.
    if (squares[n - 1] > 1e-12 || squares[0] == 0)
        return POLYAD_OK;
    PD_AUTO(polyad_symmetric_tucker_model) model = {0};
    PD_TRY(polyad_hoevd(a, &(polyad_symmetric_tucker_options){.relative_error = rounding}, &model));
    const int64_t rank = model.core.dimension;
    if (rank == n)
        return POLYAD_OK;
    span->core.dimension = rank;
    span->core.entries = pd_scope_copy(scope, POLYAD_F64, &model.core.entries);
    span->basis = pd_scope_copy(scope, POLYAD_F64, &model.factor);
    span->axes = polyad_matrix_view(POLYAD_F64, span->axes.data, rank, rank);
    pd_set_identity(&span->axes);
    return scope->status;
}

void pd_span_lift(const pd_span *span, const double *x, double *lifted) {
    const int64_t rank = span->core.dimension;
    if (pd_span_is_whole(span))
        memcpy(lifted, x, (size_t)rank * sizeof *x);
    for (int64_t i = 0; i < span->basis.extent[0]; i++)
        lifted[i] = pd_real_dot(rank, pd_at(&span->basis, i, 0), x);
}

// It is what the span leaves of the axis that lies least in it.
void pd_span_normal(const pd_span *span, double *normal) {
    const int64_t n = span->basis.extent[0];
    int64_t axis = 0;
    double least = INFINITY;
    for (int64_t i = 0; i < n; i++) {
        const double *row = pd_at(&span->basis, i, 0);
        const double share = pd_real_dot(span->core.dimension, row, row);
        if (share < least)
            least = share, axis = i;
    }
    pd_span_lift(span, pd_at(&span->basis, axis, 0), normal);
    for (int64_t i = 0; i < n; i++)
        normal[i] = ((i == axis) - normal[i]) / sqrt(1 - least);
}
