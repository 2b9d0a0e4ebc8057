// The four methods on real samples. Three are one problem: MD diagonalizes the cumulant itself,
// STOTD its slices of order 3, and JADE those of order 2.
#include "ica/methods/methods.h"
#include "tensor/samples/moments.h"

static polyad_status rotate_by_hoevd(const polyad_symmetric *cumulant,
                                     const pd_separation *separation) {
    PD_AUTO(polyad_symmetric) fibres = {0};
    PD_TRY(polyad_symmetric_slices(cumulant, 1, &fibres));
    return pd_take_singular_vectors(&fibres.entries, 1, separation);
}

static polyad_status rotate_by_diagonalizing(const polyad_symmetric *cumulant,
                                             const pd_method *method,
                                             const pd_separation *separation) {
    PD_AUTO(polyad_symmetric) slices = {0};
    if (method->method != POLYAD_ICA_MD)
        PD_TRY(
            polyad_symmetric_slices(cumulant, method->method == POLYAD_ICA_JADE ? 2 : 3, &slices));
    if (method->eigenmatrices) {
        PD_AUTO(polyad_tensor) flattening = {0};
        PD_TRY(polyad_symmetric_flatten(cumulant, &flattening));
        PD_TRY(pd_keep_eigenmatrices(&flattening, cumulant->dimension, &slices.entries));
    }
    PD_AUTO(polyad_diagonalization) diagonal = {0};
    PD_TRY(polyad_diagonalize(method->method == POLYAD_ICA_MD ? cumulant : &slices, &method->solver,
                              &diagonal));
    pd_take_diagonalization(&diagonal, separation);
    return POLYAD_OK;
}

static polyad_status describe(const polyad_symmetric *cumulant, const pd_method *method,
                              const pd_separation *separation) {
    const int64_t n = cumulant->dimension;
    PD_AUTO(polyad_symmetric) rotated = {0};
    PD_TRY(polyad_symmetric_transform(cumulant, &separation->rotation, &rotated));
    for (int64_t i = 0; i < n; i++)
        separation->cumulants[i] =
            ((double *)rotated.entries
                 .data)[rotated.entries.extent[0] - polyad_symmetric_size(rotated.order, n - i)];
    double norm = 0;
    PD_TRY(polyad_symmetric_norm(cumulant, &norm));
    pd_note_diagonality(method, norm, separation);
    return POLYAD_OK;
}

polyad_status pd_separate_real(const pd_feed *whitened, const pd_method *method,
                               const pd_separation *separation) {
    PD_AUTO(polyad_symmetric) cumulant = {0};
    PD_TRY(pd_cumulant(whitened, method->order, &cumulant));
    PD_TRY(method->method == POLYAD_ICA_HOEVD
               ? rotate_by_hoevd(&cumulant, separation)
               : rotate_by_diagonalizing(&cumulant, method, separation));
    return describe(&cumulant, method, separation);
}
