// A unitary matrix in its real form is a rotation, and steps along gradients of that form keep it.
// So the engine for real rotations serves. Each criterion is the trace of a matrix B over N, for
// tensors of order N, and its gradient is B - B'.
#include "decomp/contrast/complex_outputs.h"

#include "tensor/linalg/matrix.h"
#include "tensor/linalg/real_form.h"

#include <math.h>

static const double LEAST_CURVATURE = 1e-3;

polyad_status pd_complex_outputs_start(pd_scope *scope, const pd_sample_view *whitened,
                                       pd_complex_outputs *outputs) {
    const polyad_tensor *whitener = whitened->projection;
    const int64_t n = whitener->extent[0];
    *outputs = (pd_complex_outputs){.view = *whitened,
                                    .whitener = whitener,
                                    .projection =
                                        pd_scope_matrix(scope, POLYAD_C128, n, whitener->extent[1]),
                                    .means = pd_scope_matrix(scope, POLYAD_C128, n + 2, n)};
    polyad_tensor *const squares[] = {
        &outputs->of_input[0], &outputs->of_input[1],       &outputs->w,
        &outputs->b,           &outputs->spare[0],          &outputs->spare[1],
        &outputs->covariance,  &outputs->pseudo_covariance, &outputs->excess};
    for (size_t i = 0; i < sizeof squares / sizeof(void *); i++)
        *squares[i] = pd_scope_matrix(scope, POLYAD_C128, n, n);
    PD_TRY(scope->status);
    outputs->view.is_single = false;
    PD_TRY(pd_both_covariances(&outputs->view, &outputs->of_input[0], &outputs->of_input[1]));
    outputs->view.projection = &outputs->projection;
    return POLYAD_OK;
}

polyad_status pd_complex_outputs_measure(const pd_complex_outputs *outputs, pd_score score,
                                         const polyad_tensor *w) {
    const int64_t n = w->extent[0];
    const polyad_tensor transposed = pd_transposed(w);
    const polyad_tensor *means = &outputs->means;
    PD_TRY(pd_matmul(w, outputs->whitener, &outputs->projection));
    PD_TRY(pd_complex_gradient_pass(&outputs->view, score, NULL, means));
    PD_TRY(pd_matmul(w, &outputs->of_input[0], outputs->spare));
    PD_TRY(pd_matmul_adjoint(outputs->spare, w, &outputs->covariance));
    PD_TRY(pd_matmul(w, &outputs->of_input[1], outputs->spare));
    PD_TRY(pd_matmul(outputs->spare, &transposed, &outputs->pseudo_covariance));
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            pd_set_entry(&outputs->excess, i, j,
                         pd_entry(means, i, j) -
                             pd_entry(means, n, i) * pd_entry(&outputs->covariance, i, j) -
                             pd_entry(means, n + 1, i) *
                                 conj(pd_entry(&outputs->pseudo_covariance, i, j)));
    if (!isfinite(pd_norm(&outputs->excess)))
        return PD_FAIL(POLYAD_ERROR_DATA, "the samples are not finite");
    return POLYAD_OK;
}

// The real form holds each entry twice, which halves the gradient and the curvature.
static void describe(const pd_complex_outputs *outputs, double order, pd_point *point) {
    const polyad_tensor *b = &outputs->b;
    point->value = 0;
    for (int64_t i = 0; i < b->extent[0]; i++) {
        point->value += creal(pd_entry(b, i, i)) / order;
        for (int64_t j = 0; j < b->extent[0]; j++) {
            const double curvature =
                fmax(creal(pd_entry(b, i, i) + pd_entry(b, j, j)), LEAST_CURVATURE);
            pd_set_entry(outputs->spare, i, j,
                         i == j ? 0 : (pd_entry(b, i, j) - conj(pd_entry(b, j, i))) / 2);
            for (int part = 0; part < 4; part++)
                *pd_at(&point->curvature, 2 * i + part / 2, 2 * j + part % 2) = curvature / 2;
        }
    }
    pd_real_form(outputs->spare, &point->gradient);
    point->noise = 8 * outputs->noise * (point->value + 3 * sqrt(fabs(point->value)));
}

// B_ij = 4 K_ii K_ij
static polyad_status evaluate_diagonal(void *context, pd_point *point) {
    const pd_complex_outputs *outputs = context;
    const polyad_tensor *k = &outputs->excess;
    pd_complex_form(&point->w, &outputs->w);
    PD_TRY(pd_complex_outputs_measure(outputs, PD_CUBE, &outputs->w));
    for (int64_t i = 0; i < k->extent[0]; i++)
        for (int64_t j = 0; j < k->extent[0]; j++)
            pd_set_entry(&outputs->b, i, j, 4 * creal(pd_entry(k, i, i)) * pd_entry(k, i, j));
    describe(outputs, 4, point);
    return POLYAD_OK;
}

// B_ij = 2 Cum(y_i, y_i*, u_i, y_j*) + Cum(y_i, u_i*, y_i, y_j*), with u = K y
static polyad_status evaluate_slices(void *context, pd_point *point) {
    const pd_complex_outputs *outputs = context;
    const polyad_tensor *r = &outputs->covariance;
    const polyad_tensor *p = &outputs->pseudo_covariance;
    const polyad_tensor *kr = &outputs->spare[0];
    const polyad_tensor *kp = &outputs->spare[1];
    pd_complex_form(&point->w, &outputs->w);
    PD_TRY(pd_complex_outputs_measure(outputs, PD_CUBE, &outputs->w));
    PD_TRY(pd_complex_gradient_pass(&outputs->view, PD_CUBE, &outputs->excess, &outputs->means));
    PD_TRY(pd_matmul(&outputs->excess, r, kr));
    PD_TRY(pd_matmul(&outputs->excess, p, kp));
    for (int64_t i = 0; i < r->extent[0]; i++) {
        for (int64_t j = 0; j < r->extent[0]; j++) {
            const pd_scalar gaussian_part = 4 * creal(pd_entry(kr, i, i)) * pd_entry(r, i, j) +
                                            2 * pd_entry(r, i, i) * pd_entry(kr, i, j) +
                                            2 * pd_entry(kp, i, i) * conj(pd_entry(p, i, j)) +
                                            pd_entry(p, i, i) * conj(pd_entry(kp, i, j));
            pd_set_entry(&outputs->b, i, j, pd_entry(&outputs->means, i, j) - gaussian_part);
        }
    }
    describe(outputs, 3, point);
    return POLYAD_OK;
}

pd_criterion pd_complex_diagonal_criterion(pd_complex_outputs *outputs) {
    return (pd_criterion){
        .geometry = &PD_ROTATIONS, .evaluate = evaluate_diagonal, .context = outputs};
}

pd_criterion pd_complex_slices_criterion(pd_complex_outputs *outputs) {
    return (pd_criterion){
        .geometry = &PD_ROTATIONS, .evaluate = evaluate_slices, .context = outputs};
}
