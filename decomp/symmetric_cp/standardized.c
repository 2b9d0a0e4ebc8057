#include "decomp/symmetric_cp/standardized.h"

#include "decomp/notes.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static const double SAME_ANGLE = 0.1; // in radians

polyad_status pd_vectors_differ(const pd_terms *terms, const double *errors,
                                const polyad_tensor *vectors, bool *differ) {
    const int64_t count = pd_terms_rank(terms);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor cosines = pd_scope_matrix(&scope, POLYAD_F64, count, vectors->extent[1]);
    PD_TRY(scope.status);
    PD_TRY(pd_adjoint_matmul(&terms->vectors, vectors, &cosines));
    *differ = count != vectors->extent[1];
    for (int64_t r = 0; r < count; r++) {
        double nearest = 0;
        for (int64_t s = 0; s < vectors->extent[1]; s++)
            nearest = fmax(nearest, fabs(*pd_at(&cosines, r, s)));
        *differ |= acos(fmin(nearest, 1)) > SAME_ANGLE + (errors ? fmin(errors[r], SAME_ANGLE) : 0);
    }
    return POLYAD_OK;
}

polyad_status pd_note_standardized(const char *basis, polyad_notes *notes) {
    return pd_note(notes, POLYAD_NOTE_STANDARDIZED,
                   "The terms were fitted %s, since the sampling error of strong sources hides "
                   "weak ones in the cumulant itself.",
                   basis);
}

polyad_status pd_note_loose(int64_t count, const double *errors, double limit,
                            polyad_notes *notes) {
    int64_t loose = 0;
    for (int64_t r = 0; r < count; r++)
        loose += errors[r] > limit;
    if (loose == 0)
        return POLYAD_OK;
    return pd_note(notes, POLYAD_NOTE_LOOSE,
                   "The samples determine %" PRId64 " of %" PRId64 " vectors only loosely, as for "
                   "sources that are slow or far weaker than others; use more samples.",
                   loose, count);
}
