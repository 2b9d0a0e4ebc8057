// The packed cumulant of real samples. To diagonalize it, its slices of order 3 or those of order 2
// is one problem.
#include "ica/separation/cumulant.h"
#include "ica/separation/stack.h"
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

polyad_status pd_take_rotated_cumulants(const polyad_symmetric *c,
                                        const pd_separation *separation) {
    const int64_t n = c->dimension;
    PD_AUTO(polyad_symmetric) rotated = {0};
    PD_TRY(polyad_symmetric_transform(c, &separation->w, &rotated));
    for (int64_t i = 0; i < n; i++)
        separation->cumulants[i] =
            ((double *)rotated.entries
                 .data)[rotated.entries.extent[0] - polyad_symmetric_size(rotated.order, n - i)];
    return POLYAD_OK;
}

polyad_status pd_diagonalize_slices(const pd_ica_problem *problem, const polyad_symmetric *c,
                                    int order, const pd_separation *separation) {
    PD_AUTO(polyad_symmetric) slices = {0};
    PD_AUTO(polyad_diagonalization) diagonal = {0};
    if (order < c->order)
        PD_TRY(polyad_symmetric_slices(c, order, &slices));
    PD_TRY(pd_separate_by_tensors(problem, order < c->order ? &slices : c, separation, &diagonal));
    return cumulants_from_diagonals(&diagonal, c->order, separation->cumulants);
}

polyad_status pd_separate_real(const pd_ica_problem *problem, pd_real_rotator *rotate,
                               const pd_separation *separation) {
    PD_AUTO(polyad_symmetric) c = {0};
    double norm = 0;
    PD_TRY(pd_cumulant(&problem->whitened, problem->options->cumulant_order, &c));
    PD_TRY(rotate(problem, &c, separation));
    PD_TRY(polyad_symmetric_norm(&c, &norm));
    pd_report_diagonality(norm, separation);
    return POLYAD_OK;
}
