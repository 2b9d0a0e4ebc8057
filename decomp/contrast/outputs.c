#include "decomp/contrast/outputs.h"

#include "tensor/linalg/matrix.h"

#include <math.h>

polyad_status pd_outputs_allocate(pd_scope *scope, pd_outputs *outputs) {
    const polyad_tensor *whitener = outputs->whitened->projection;
    const int64_t n = whitener->extent[0];
    outputs->projection = pd_scope_matrix(scope, POLYAD_F64, n, whitener->extent[1]);
    polyad_tensor *const squares[] = {&outputs->spare,          &outputs->coupled,
                                      &outputs->covariance,     &outputs->excess,
                                      &outputs->means.products, &outputs->means.squares};
    for (size_t i = 0; i < sizeof squares / sizeof(void *); i++)
        *squares[i] = pd_scope_matrix(scope, POLYAD_F64, n, n);
    for (int sum = 0; sum < PD_SCORE_SUMS; sum++)
        outputs->means.of_channel[sum] = pd_scope_array(scope, n, sizeof(double));
    return scope->status;
}

static double noise_of(const pd_outputs *outputs, bool is_rough) {
    return (is_rough ? FLT_EPSILON : DBL_EPSILON) * outputs->amplification;
}

double pd_outputs_noise(const pd_outputs *outputs) {
    return noise_of(outputs, outputs->is_rough);
}

double pd_outputs_resolution(const pd_outputs *outputs, bool is_rough) {
    return 10 * noise_of(outputs, is_rough);
}

bool pd_outputs_need_precision(const pd_outputs *outputs, double residual) {
    const double resolution = pd_outputs_resolution(outputs, true);
    const bool may_end_rough = (outputs->whitened->is_single || outputs->may_end_rough) &&
                               outputs->tolerance >= resolution;
    return outputs->is_rough && !may_end_rough && residual <= fmax(outputs->tolerance, resolution);
}

polyad_status pd_outputs_view(const pd_outputs *outputs, const polyad_tensor *w,
                              pd_sample_view *view) {
    *view = *outputs->whitened;
    view->projection = &outputs->projection;
    view->is_single = view->projects_in_single = outputs->is_rough;
    return pd_matmul(w, outputs->whitened->projection, &outputs->projection);
}

// R = W E[z z'] W'
static polyad_status take_covariance(const pd_outputs *outputs, const polyad_tensor *w,
                                     bool is_rotation) {
    if (outputs->input_covariance.data) {
        PD_TRY(pd_matmul(w, &outputs->input_covariance, &outputs->spare));
        return pd_matmul_adjoint(&outputs->spare, w, &outputs->covariance);
    }
    if (!is_rotation)
        return pd_matmul_adjoint(w, w, &outputs->covariance);
    pd_set_identity(&outputs->covariance);
    return POLYAD_OK;
}

polyad_status pd_outputs_measure(const pd_outputs *outputs, const polyad_tensor *w,
                                 bool is_rotation) {
    pd_sample_view view;
    pd_score_means means = outputs->means;
    means.squares.data = is_rotation ? NULL : means.squares.data;
    PD_TRY(pd_outputs_view(outputs, w, &view));
    PD_TRY(pd_gradient_pass(&view, outputs->score, NULL, &means));
    PD_TRY(take_covariance(outputs, w, is_rotation));
    pd_scale_mode(&outputs->covariance, 0, means.of_channel[PD_SLOPE], &outputs->excess);
    pd_map_tensors(PD_COMBINE, 1, &means.products, -1, &outputs->excess, &outputs->excess);
    if (!isfinite(pd_norm(&outputs->excess)))
        return PD_FAIL(POLYAD_ERROR_DATA, "the samples are not finite");
    return POLYAD_OK;
}

polyad_status pd_outputs_refine(pd_outputs *outputs, const pd_criterion *criterion, double residual,
                                pd_point *point) {
    if (!pd_outputs_need_precision(outputs, residual))
        return POLYAD_OK;
    outputs->is_rough = false;
    return criterion->evaluate(criterion->context, point);
}
