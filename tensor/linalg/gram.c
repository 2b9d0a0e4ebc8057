#include "tensor/linalg/gram.h"

#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static const double SHIFT = 1e-14; // of the largest eigenvalue; it keeps the whitener finite

static void take_roots(int64_t count, double shift, double *values) {
    for (int64_t i = 0; i < count; i++)
        values[i] = sqrt(fmax(values[i], 0) + shift);
}

// Two passes, as in SVQB (Stathopoulos and Wu 2002) and CholeskyQR2 (Fukaya et al. 2014):
//     gram = V L V',  rough = V (L + shift)^(1/2),  whitener = rough^-1,
//     second = (whitener X)(whitener X)' = U M U',  root = rough U M^(1/2).
polyad_status pd_gram_root(const polyad_tensor *gram, pd_gram_measure *measure, const void *context,
                           const polyad_tensor *root) {
    const int64_t n = gram->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor rough = pd_scope_matrix(&scope, root->type, n, n);
    const polyad_tensor whitener = pd_scope_matrix(&scope, root->type, n, n);
    const polyad_tensor second = pd_scope_matrix(&scope, root->type, n, n);
    double *values = pd_scope_array(&scope, n, sizeof *values);
    PD_TRY(scope.status);
    PD_TRY(pd_eigh(gram, values, &rough));
    const bool is_accurate = values[n - 1] * PD_WIDEST_GRAM_SPREAD >= values[0];
    take_roots(n, is_accurate ? 0 : SHIFT * values[0], values);
    pd_scale_mode(&rough, 1, values, root);
    if (is_accurate)
        return POLYAD_OK;

    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            pd_set_entry(&whitener, i, j, conj(pd_entry(&rough, j, i)) / values[i]);
    pd_copy(root, &rough);
    PD_TRY(measure(context, &whitener, &second));
    PD_TRY(pd_eigh(&second, values, &second));
    take_roots(n, 0, values);
    pd_scale_mode(&second, 1, values, &second);
    return pd_matmul(&rough, &second, root);
}
