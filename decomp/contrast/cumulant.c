// With the cube as score, the outputs' excess is K_il = C[i,i,i,l]. Each criterion is the trace of
// a matrix B, and for tensors of order N its gradient among rotations is N (B - B').
#include "decomp/contrast/cumulant.h"

#include "tensor/linalg/matrix.h"

#include <math.h>

static const double LEAST_CURVATURE = 1e-3;

// B is in `coupled`.
static void describe(const pd_outputs *outputs, double order, pd_point *point) {
    const int64_t n = point->w.extent[0];
    const polyad_tensor *b = &outputs->coupled;
    point->value = 0;
    for (int64_t i = 0; i < n; i++) {
        point->value += *pd_at(b, i, i);
        for (int64_t j = 0; j < n; j++) {
            const double curvature = order * (*pd_at(b, i, i) + *pd_at(b, j, j));
            *pd_at(&point->gradient, i, j) = order * (*pd_at(b, i, j) - *pd_at(b, j, i));
            *pd_at(&point->curvature, i, j) =
                curvature > LEAST_CURVATURE ? curvature : LEAST_CURVATURE;
        }
    }
    point->noise = 8 * pd_outputs_noise(outputs) * (point->value + 3 * sqrt(fabs(point->value)));
}

// B_ij = K_ii K_ij
static polyad_status evaluate_diagonal(void *context, pd_point *point) {
    const pd_outputs *outputs = context;
    const int64_t n = point->w.extent[0];
    PD_TRY(pd_outputs_measure(outputs, &point->w, true));
    for (int64_t i = 0; i < n; i++) {
        const double *k = pd_at(&outputs->excess, i, 0);
        pd_real_combine(n, k[i], k, 0, k, pd_at(&outputs->coupled, i, 0));
    }
    describe(outputs, 4, point);
    return POLYAD_OK;
}

// B_ij = sum_l K_il C[i,i,j,l] = E[y_i^2 (K y)_i y_j] - R_ii (K R)_ij - 2 R_ij (K R)_ii
static polyad_status evaluate_slices(void *context, pd_point *point) {
    const pd_outputs *outputs = context;
    const polyad_tensor *r = &outputs->covariance;
    const polyad_tensor *kr = &outputs->spare;
    pd_sample_view view;
    PD_TRY(pd_outputs_measure(outputs, &point->w, true));
    PD_TRY(pd_outputs_view(outputs, &point->w, &view));
    PD_TRY(pd_gradient_pass(&view, PD_CUBE, &outputs->excess,
                            &(pd_score_means){.products = outputs->coupled}));
    PD_TRY(pd_matmul(&outputs->excess, r, kr));
    for (int64_t i = 0; i < r->extent[0]; i++)
        for (int64_t j = 0; j < r->extent[0]; j++)
            *pd_at(&outputs->coupled, i, j) -=
                *pd_at(r, i, i) * *pd_at(kr, i, j) + 2 * *pd_at(r, i, j) * *pd_at(kr, i, i);
    describe(outputs, 3, point);
    return POLYAD_OK;
}

static polyad_status refine(const pd_criterion *criterion, double residual, pd_point *point,
                            bool *is_redefined) {
    (void)is_redefined; // it is the same criterion, more precisely
    return pd_outputs_refine(criterion->context, criterion, residual, point);
}

pd_criterion pd_diagonal_criterion(pd_outputs *outputs) {
    return (pd_criterion){.geometry = &PD_ROTATIONS,
                          .evaluate = evaluate_diagonal,
                          .context = outputs,
                          .revise = refine};
}

pd_criterion pd_slices_criterion(pd_outputs *outputs) {
    return (pd_criterion){.geometry = &PD_ROTATIONS,
                          .evaluate = evaluate_slices,
                          .context = outputs,
                          .revise = refine};
}
