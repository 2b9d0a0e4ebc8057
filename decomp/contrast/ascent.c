#include "decomp/contrast/ascent.h"

#include "tensor/linalg/matrix.h"

#include <math.h>

polyad_status pd_ascent_new(pd_scope *scope, const pd_contrast *contrast, pd_ascent *ascent) {
    const polyad_tensor *whitener = contrast->whitened->projection;
    const int64_t n = whitener->extent[0];
    *ascent = (pd_ascent){.contrast = contrast,
                          .projection = pd_scope_matrix(scope, POLYAD_F64, n, whitener->extent[1]),
                          .signs = pd_scope_zeros(scope, n, sizeof(double)),
                          .flips = pd_scope_zeros(scope, n, sizeof(int))};
    polyad_tensor *const squares[] = {&ascent->spare,          &ascent->coupled,
                                      &ascent->covariance,     &ascent->excess,
                                      &ascent->means.products, &ascent->means.squares};
    for (size_t i = 0; i < sizeof squares / sizeof(void *); i++)
        *squares[i] = pd_scope_matrix(scope, POLYAD_F64, n, n);
    for (int sum = 0; sum < PD_SCORE_SUMS; sum++)
        ascent->means.of_channel[sum] = pd_scope_array(scope, n, sizeof(double));
    return scope->status;
}

static double noise_of(const pd_contrast *contrast, bool is_rough) {
    return (is_rough ? FLT_EPSILON : DBL_EPSILON) * contrast->amplification;
}

double pd_ascent_noise(const pd_ascent *ascent) {
    return noise_of(ascent->contrast, ascent->is_rough);
}

double pd_resolution(const pd_contrast *contrast, bool is_rough) {
    return 10 * noise_of(contrast, is_rough);
}

bool pd_ascent_needs_precision(const pd_ascent *ascent, double residual) {
    const double resolution = pd_resolution(ascent->contrast, true);
    const bool may_end_rough =
        ascent->contrast->whitened->is_single && ascent->tolerance >= resolution;
    return ascent->is_rough && !may_end_rough && residual <= fmax(ascent->tolerance, resolution);
}

polyad_status pd_ascent_view(const pd_ascent *ascent, const polyad_tensor *w,
                             pd_sample_view *view) {
    *view = *ascent->contrast->whitened;
    view->projection = &ascent->projection;
    view->is_single = view->projects_in_single = ascent->is_rough;
    return pd_matmul(w, ascent->contrast->whitened->projection, &ascent->projection);
}

polyad_status pd_ascent_measure(const pd_ascent *ascent, const polyad_tensor *w,
                                bool wants_squares) {
    pd_sample_view view;
    pd_score_means means = ascent->means;
    means.squares.data = wants_squares ? means.squares.data : NULL;
    PD_TRY(pd_ascent_view(ascent, w, &view));
    PD_TRY(pd_gradient_pass(&view, ascent->contrast->score, NULL, &means));
    PD_TRY(pd_matmul(w, &ascent->contrast->covariance, &ascent->spare));
    PD_TRY(pd_matmul_adjoint(&ascent->spare, w, &ascent->covariance));
    pd_scale_mode(&ascent->covariance, 0, means.of_channel[PD_SLOPE], &ascent->excess);
    pd_map_tensors(PD_COMBINE, 1, &means.products, -1, &ascent->excess, &ascent->excess);
    if (!isfinite(pd_norm(&ascent->excess)))
        return PD_FAIL(POLYAD_ERROR_DATA, "the samples are not finite");
    return POLYAD_OK;
}

polyad_status pd_ascent_refine(const pd_criterion *criterion, double residual, pd_point *point,
                               bool *is_redefined) {
    (void)is_redefined; // it is the same criterion, more precisely
    pd_ascent *ascent = criterion->context;
    if (!pd_ascent_needs_precision(ascent, residual))
        return POLYAD_OK;
    ascent->is_rough = false;
    return criterion->evaluate(ascent, point);
}

double pd_gaussian_contrast(pd_score score) {
    return score == PD_LOG_COSH ? 0.374567207491438 : score == PD_CUBE ? 0.75 : -M_SQRT1_2;
}
