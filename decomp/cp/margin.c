// An unfolding is A W B^T, so its squared singular values are the eigenvalues of L' H L, with
// A' A = L L' and H = W conj(B' B) W.
#include "decomp/cp/margin.h"

#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <math.h>

static polyad_status least_value(const polyad_tensor *grams, int group, const double *weights,
                                 double *least) {
    const int64_t rank = grams->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor l = pd_scope_copy(&scope, grams->type, &grams[group]);
    const polyad_tensor h = pd_scope_copy(&scope, grams->type, &grams[(group + 1) % 3]);
    const polyad_tensor half = pd_scope_matrix(&scope, grams->type, rank, rank);
    double *values = pd_scope_array(&scope, rank, sizeof *values);
    PD_TRY(scope.status);
    *least = 0;
    if (!pd_cholesky(&l))
        return POLYAD_OK;
    for (int64_t r = 0; r < rank; r++) {
        for (int64_t s = 0; s < rank; s++) {
            const pd_scalar product = pd_entry(&h, r, s) * pd_entry(&grams[(group + 2) % 3], r, s);
            pd_set_entry(&h, r, s, weights[r] * weights[s] * conj(product));
            pd_set_entry(&l, r, s, s > r ? 0 : pd_entry(&l, r, s));
        }
    }
    PD_TRY(pd_matmul(&h, &l, &half));
    PD_TRY(pd_adjoint_matmul(&l, &half, &h));
    PD_TRY(pd_eigh(&h, values, NULL));
    *least = sqrt(fmax(values[rank - 1] - 16 * DBL_EPSILON * values[0], 0));
    return POLYAD_OK;
}

polyad_status pd_terms_margin(const pd_cp_target *layout, const pd_grouping *groups,
                              const pd_terms *terms, double *margin) {
    const int64_t rank = pd_terms_rank(terms);
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor grams[4];
    for (int g = 0; g < 4; g++)
        grams[g] = pd_scope_matrix(&scope, layout->type, rank, rank);
    PD_TRY(scope.status);
    for (int g = 0; g < 3; g++) {
        pd_fill(1, &grams[g]);
        for (int n = groups->bounds[g]; n < groups->bounds[g + 1]; n++) {
            const polyad_tensor factor = pd_factor_of(layout, &terms->vectors, n);
            PD_TRY(pd_adjoint_matmul(&factor, &factor, &grams[3]));
            pd_map_tensors(PD_MULTIPLY, 0, &grams[g], 0, &grams[3], &grams[g]);
        }
    }
    double least[3];
    for (int g = 0; g < 3; g++)
        PD_TRY(least_value(grams, g, terms->weights, &least[g]));
    *margin = fmax(fmin(least[0], least[1]), fmin(fmax(least[0], least[1]), least[2]));
    return POLYAD_OK;
}
