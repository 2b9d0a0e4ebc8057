#include "ica/methods/methods.h"

#include "decomp/tucker/subspace.h"
#include "tensor/linalg/matrix.h"

polyad_status pd_separate(const pd_sample_view *whitened, const pd_whitening *whitening,
                          const pd_method *method, const pd_separation *separation) {
    if (method->method == POLYAD_ICA_SOBI)
        return pd_separate_by_sobi(whitened, method, separation);
    if (method->from_samples)
        return pd_separate_from_samples(whitened, whitening, method, separation);
    return pd_is_complex(separation->rotation.type)
               ? pd_separate_complex(whitened, method, separation)
               : pd_separate_real(whitened, method, separation);
}

polyad_status pd_keep_eigenmatrices(const polyad_tensor *scaled, int64_t count,
                                    polyad_tensor *slices) {
    PD_AUTO(polyad_tensor) vectors = {0};
    PD_AUTO(polyad_tensor) values = {0};
    polyad_tensor dominant = {0};
    PD_TRY(pd_leading_subspace(scaled, 0, (pd_truncation){.rank = count}, &vectors, &values));
    PD_TRY(polyad_mode_product(slices, &vectors, 0, POLYAD_ADJOINT, &dominant));
    polyad_tensor_free(slices);
    *slices = dominant;
    return POLYAD_OK;
}

void pd_take_diagonalization(const polyad_diagonalization *diagonal,
                             const pd_separation *separation) {
    pd_copy(&diagonal->rotation, &separation->rotation);
    separation->report->criterion = diagonal->criterion;
    separation->report->starts_at_best = diagonal->starts_at_best;
    separation->report->convergence = diagonal->convergence;
}

polyad_status pd_take_singular_vectors(const polyad_tensor *x, int mode,
                                       const pd_separation *separation) {
    PD_AUTO(polyad_tensor) vectors = {0};
    PD_AUTO(polyad_tensor) values = {0};
    PD_TRY(pd_leading_subspace(x, mode, (pd_truncation){0}, &vectors, &values));
    const polyad_tensor transposed = pd_transposed(&vectors);
    pd_map_tensors(PD_CONJUGATE, 0, &transposed, 0, NULL, &separation->rotation);
    separation->report->starts_at_best = 1;
    return POLYAD_OK;
}

void pd_note_diagonality(const pd_method *method, double norm, const pd_separation *separation) {
    const double squares =
        pd_real_dot(separation->rotation.extent[0], separation->cumulants, separation->cumulants);
    separation->report->diagonality = norm > 0 ? squares / (norm * norm) : 1;
    if (method->method == POLYAD_ICA_HOEVD)
        separation->report->criterion = squares;
}
