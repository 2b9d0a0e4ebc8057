// The error of an estimated mixing matrix, and the least that its whitening allows.
#include "decomp/assignment.h"
#include "ica/measures/measures.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

// Also gives mixing' estimate.
static polyad_status prepare(pd_scope *scope, const polyad_tensor *estimate,
                             const polyad_tensor *mixing, bool unit_norm, pd_matrices *m,
                             polyad_tensor *overlaps) {
    PD_REQUIRE_POINTER(estimate);
    PD_TRY(pd_matrices_of(scope, (pd_given_matrices){.mixing = mixing, .estimate = estimate}, m));
    double *norms = pd_scope_array(scope, m->sources, sizeof *norms);
    *overlaps = pd_scope_matrix(scope, m->type, m->sources, m->sources);
    PD_TRY(scope->status);
    if (unit_norm) {
        pd_normalize_columns(&m->mixing, norms);
        pd_normalize_columns(&m->estimate, norms);
    }
    PD_TRY(pd_adjoint_matmul(&m->mixing, &m->estimate, overlaps));
    return pd_check_finite("mixing' estimate", overlaps);
}

// The distance of `mixing` from the estimate times a unitary matrix, which is left in `turned`.
static polyad_status distance_after(const pd_matrices *m, const polyad_tensor *turn,
                                    polyad_tensor *turned, double *distance) {
    PD_TRY(polyad_mode_product(&m->estimate, turn, 1, POLYAD_TRANSPOSED, turned));
    pd_map_tensors(PD_COMBINE, 1, &m->mixing, -1, turned, &m->mixing);
    *distance = pd_norm(&m->mixing);
    return POLYAD_OK;
}

polyad_status polyad_mixing_error(const polyad_tensor *estimate, const polyad_tensor *mixing,
                                  bool unit_norm, polyad_tensor *aligned, double *error) {
    PD_AUTO(pd_scope) scope = {0};
    pd_matrices m;
    polyad_tensor overlaps;
    PD_TRY(prepare(&scope, estimate, mixing, unit_norm, &m, &overlaps));
    const polyad_tensor gains = pd_scope_matrix(&scope, POLYAD_F64, m.sources, m.sources);
    const polyad_tensor turn = pd_scope_matrix(&scope, m.type, m.sources, m.sources);
    int64_t *partner = pd_scope_array(&scope, m.sources, sizeof *partner);
    PD_TRY(scope.status);
    for (int64_t p = 0; p < m.sources; p++)
        for (int64_t q = 0; q < m.sources; q++)
            *pd_at(&gains, p, q) = cabs(pd_entry(&overlaps, p, q));
    PD_TRY(pd_assign(&gains, partner));
    pd_fill(0, &turn);
    for (int64_t p = 0; p < m.sources; p++) {
        const double gain = *pd_at(&gains, p, partner[p]);
        pd_set_entry(&turn, partner[p], p,
                     gain > 0 ? conj(pd_entry(&overlaps, p, partner[p])) / gain : 1);
    }
    PD_AUTO(polyad_tensor) turned = {0};
    double distance = 0;
    PD_TRY(distance_after(&m, &turn, &turned, &distance));
    if (aligned)
        PD_TRY(polyad_copy(&turned, aligned));
    if (error)
        *error = distance;
    return POLYAD_OK;
}

// Theorem 4's sum of singular values is the distance after the best rotation, without cancelling.
polyad_status polyad_mixing_error_bound(const polyad_tensor *estimate, const polyad_tensor *mixing,
                                        bool unit_norm, double *bound) {
    PD_REQUIRE_POINTER(bound);
    PD_AUTO(pd_scope) scope = {0};
    pd_matrices m;
    polyad_tensor turn;
    PD_TRY(prepare(&scope, estimate, mixing, unit_norm, &m, &turn));
    PD_TRY(pd_adjoint_matmul(&m.estimate, &m.mixing, &turn));
    PD_TRY(pd_orthonormalize(&turn, &turn));
    PD_AUTO(polyad_tensor) turned = {0};
    return distance_after(&m, &turn, &turned, bound);
}
