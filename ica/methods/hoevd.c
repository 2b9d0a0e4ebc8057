// The higher-order EVD (De Lathauwer, De Moor and Vandewalle 2000, section 5.1): W = U', where
// C_(1) = U S V' is the SVD of the cumulant's unfolding. S holds the sources' absolute cumulants.
#include "decomp/tucker/subspace.h"
#include "ica/methods/method.h"
#include "ica/separation/cumulant.h"

// For any tensor whose mode 1 has the unfolding's singular vectors.
static polyad_status take_singular_vectors(const pd_ica_problem *problem, const polyad_tensor *x,
                                           const pd_separation *separation) {
    (void)problem;
    PD_AUTO(polyad_tensor) u = {0};
    PD_AUTO(polyad_tensor) s = {0};
    PD_TRY(pd_leading_subspace(x, 1, (pd_truncation){0}, &u, &s));
    const polyad_tensor transposed = pd_transposed(&u);
    pd_map_tensors(PD_CONJUGATE, 0, &transposed, 0, NULL, &separation->w);
    return POLYAD_OK;
}

static polyad_status rotate_real(const pd_ica_problem *problem, const polyad_symmetric *c,
                                 const pd_separation *separation) {
    PD_AUTO(polyad_symmetric) fibres = {0};
    PD_TRY(polyad_symmetric_slices(c, 1, &fibres));
    PD_TRY(take_singular_vectors(problem, &fibres.entries, separation));
    return pd_take_rotated_cumulants(c, separation);
}

static polyad_status separate(const pd_ica_problem *problem, const pd_separation *separation) {
    PD_TRY(pd_is_complex(separation->w.type)
               ? pd_separate_complex(problem, take_singular_vectors, separation)
               : pd_separate_real(problem, rotate_real, separation));
    separation->report->criterion = pd_squared_cumulants(separation); // MD's, for want of its own
    separation->report->starts_at_best = 1;
    return POLYAD_OK;
}

const pd_ica_method PD_HOEVD = {
    .info = {.name = "hoevd",
             .summary = "the cumulant's singular vectors; it cannot separate equal cumulants",
             .accepts = POLYAD_ACCEPTS_COMPLEX | POLYAD_ACCEPTS_NOISE | POLYAD_ACCEPTS_ORDER_3,
             .most_components = PD_MOST_STORED_COMPONENTS,
             .most_complex_components = PD_MOST_STORED_COMPLEX_COMPONENTS},
    .limit = pd_stored_cumulant_limit,
    .separate = separate,
    .equation = &PD_SINGULAR_VECTOR_EQUATION,
};
