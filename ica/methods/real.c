// The four methods on real samples. Three are one problem: MD diagonalizes the cumulant itself,
// STOTD its slices of order 3, and JADE those of order 2.
#include "ica/methods/methods.h"
#include "tensor/samples/moments.h"

// Each slice's diagonal entries still have the slice's own indices to be contracted.
static polyad_status cumulants_from_diagonals(const polyad_diagonalization *diagonal, int order,
                                              double *cumulants) {
    const int64_t n = diagonal->rotation.extent[0];
    const int remaining = order - diagonal->order;
    PD_AUTO(pd_scope) scope = {0};
    pd_powers powers;
    pd_powers_new(&scope, POLYAD_F64, remaining, n, n, &powers);
    const double *roots = pd_root_multiplicities(&scope, remaining, n);
    PD_TRY(scope.status);
    const polyad_tensor vectors = pd_transposed(&diagonal->rotation);
    pd_powers_fill(&powers, &vectors);
    for (int64_t i = 0; i < n; i++) {
        cumulants[i] = 0;
        for (int64_t k = 0; k < diagonal->diagonals.extent[0]; k++)
            cumulants[i] += roots[k] * *pd_at(&powers.table[remaining], k, i) *
                            *pd_at(&diagonal->diagonals, k, i);
    }
    return POLYAD_OK;
}

static polyad_status cumulants_by_rotating(const polyad_symmetric *cumulant,
                                           const pd_separation *separation) {
    const int64_t n = cumulant->dimension;
    PD_AUTO(polyad_symmetric) rotated = {0};
    PD_TRY(polyad_symmetric_transform(cumulant, &separation->rotation, &rotated));
    for (int64_t i = 0; i < n; i++)
        separation->cumulants[i] =
            ((double *)rotated.entries
                 .data)[rotated.entries.extent[0] - polyad_symmetric_size(rotated.order, n - i)];
    return POLYAD_OK;
}

static polyad_status separate_by_hoevd(const polyad_symmetric *cumulant,
                                       const pd_separation *separation) {
    PD_AUTO(polyad_symmetric) fibres = {0};
    PD_TRY(polyad_symmetric_slices(cumulant, 1, &fibres));
    PD_TRY(pd_take_singular_vectors(&fibres.entries, 1, separation));
    return cumulants_by_rotating(cumulant, separation);
}

static polyad_status separate_by_diagonalizing(const polyad_symmetric *cumulant,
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
    return method->eigenmatrices
               ? cumulants_by_rotating(cumulant, separation)
               : cumulants_from_diagonals(&diagonal, cumulant->order, separation->cumulants);
}

polyad_status pd_separate_real(const pd_sample_view *whitened, const pd_method *method,
                               const pd_separation *separation) {
    PD_AUTO(polyad_symmetric) cumulant = {0};
    double norm = 0;
    PD_TRY(pd_cumulant(whitened, method->order, &cumulant));
    PD_TRY(method->method == POLYAD_ICA_HOEVD
               ? separate_by_hoevd(&cumulant, separation)
               : separate_by_diagonalizing(&cumulant, method, separation));
    PD_TRY(polyad_symmetric_norm(&cumulant, &norm));
    pd_note_diagonality(method, norm, separation);
    return POLYAD_OK;
}
