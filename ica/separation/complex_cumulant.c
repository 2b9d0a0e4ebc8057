// The cumulant of complex samples is not supersymmetric, so it is kept as its matrix slices
// Q(k, l), which hold Cum(z_i, z_j*, z_k, z_l*) at (i, j).
#include "ica/separation/cumulant.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/moments.h"

// Q(l, k) is the adjoint of Q(k, l). The unitary mixture ((1 + i) Q(k, l) + (1 - i) Q(l, k)) / 2
// is Hermitian, which halves the work of diagonalizing.
static polyad_status hermitian_slices(const pd_sample_view *whitened, polyad_tensor *slices) {
    const int64_t n = whitened->projection->extent[0];
    PD_AUTO(polyad_symmetric) of_parts = {0};
    PD_AUTO(polyad_tensor) over_pairs = {0};
    PD_TRY(pd_cumulant(whitened, 4, &of_parts));
    PD_TRY(
        pd_tensor_new(POLYAD_C128, 2, (int64_t[]){n * (n + 1) / 2, n * (n + 1) / 2}, &over_pairs));
    PD_TRY(pd_complex_cumulant_from_parts(&of_parts, &over_pairs));
    PD_TRY(pd_tensor_new(POLYAD_C128, 3, (int64_t[]){n * n, n, n}, slices));
    pd_scalar *entry = slices->data;
    for (int64_t slice = 0; slice < n * n; slice++) {
        const int64_t k = slice / n;
        const int64_t l = slice % n;
        for (int64_t i = 0; i < n; i++) {
            for (int64_t j = 0; j < n; j++) {
                const pd_scalar a =
                    pd_entry(&over_pairs, pd_pair_position(n, i, k), pd_pair_position(n, j, l));
                const pd_scalar b =
                    pd_entry(&over_pairs, pd_pair_position(n, i, l), pd_pair_position(n, j, k));
                *entry++ = pd_complex((creal(a) - cimag(a)) + (creal(b) + cimag(b)),
                                      (creal(a) + cimag(a)) - (creal(b) - cimag(b))) /
                           2;
            }
        }
    }
    return POLYAD_OK;
}

// With P the projector on a row of the rotation, the slices' diagonal entries are their scalar
// products with P, and the kurtosis is that of those entries with the same mixture of P's.
static polyad_status describe(const polyad_tensor *slices, const pd_separation *separation) {
    const polyad_tensor *rotation = &separation->w;
    const int64_t n = rotation->extent[0];
    PD_AUTO(polyad_tensor) conjugate = {0};
    PD_AUTO(polyad_tensor) diagonals = {0};
    PD_TRY(polyad_conjugate(rotation, &conjugate));
    PD_TRY(polyad_einsum("sij,ri,rj->rs", 3,
                         (polyad_tensor[]){pd_view(slices), *rotation, conjugate}, NULL,
                         &diagonals));
    for (int64_t r = 0; r < n; r++) {
        separation->cumulants[r] = 0;
        for (int64_t slice = 0; slice < n * n; slice++) {
            const pd_scalar projector =
                pd_entry(rotation, r, slice / n) * pd_entry(&conjugate, r, slice % n);
            separation->cumulants[r] +=
                creal(pd_entry(&diagonals, r, slice)) * (creal(projector) + cimag(projector));
        }
    }
    pd_report_diagonality(pd_norm(slices), separation);
    return POLYAD_OK;
}

polyad_status pd_separate_complex(const pd_ica_problem *problem, pd_complex_rotator *rotate,
                                  const pd_separation *separation) {
    PD_AUTO(polyad_tensor) slices = {0};
    PD_TRY(hermitian_slices(&problem->whitened, &slices));
    PD_TRY(rotate(problem, &slices, separation));
    return describe(&slices, separation);
}
