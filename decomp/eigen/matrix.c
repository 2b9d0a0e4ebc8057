// At order 2 the eigenpairs are those of a matrix.
#include "decomp/eigen/problem.h"
#include "tensor/linalg/lapack.h"

polyad_status pd_matrix_eigenpairs(pd_scope *scope, const polyad_symmetric *a, double rounding,
                                   pd_found_pairs *found) {
    const int64_t n = a->dimension;
    *found = (pd_found_pairs){.pairs = pd_eigenpairs_new(scope, n, n), .classes = (double)n};
    double *values = pd_scope_array(scope, n, sizeof *values);
    PD_TRY(scope->status);
    polyad_tensor rows = polyad_matrix_view(POLYAD_F64, found->pairs->vector, n, n);
    const polyad_tensor columns = pd_transposed(&rows);
    PD_TRY(polyad_symmetric_unpack(a, &rows));
    PD_TRY(pd_eigh(&rows, values, &columns));
    for (int64_t j = 0, end = 0; j < n; j = end) {
        while (end < n && values[j] - values[end] <= rounding)
            end++;
        found->pairs[found->count++] = (pd_eigenpair){.vector = pd_at(&rows, j, 0),
                                                      .value = values[j],
                                                      .rises = j > 0,
                                                      .falls = end<n, .is_flat = end - j> 1,
                                                      .hits = end - j};
    }
    found->completeness = found->count < n ? PD_NOT_ISOLATED : PD_COMPLETE;
    return POLYAD_OK;
}
