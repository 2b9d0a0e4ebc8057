// The skewness, kurtosis and mean log cosh of outputs whose variance is 1.
#pragma once

#include "ica/separation/contrast.h"

static inline polyad_status pd_measure_shapes(const pd_outputs *outputs, const polyad_tensor *w) {
    pd_sample_view view;
    pd_score_means means = outputs->means;
    means.products.data = means.squares.data = NULL;
    means.quadratic = outputs->coupled;
    PD_TRY(pd_outputs_view(outputs, w, &view));
    return pd_gradient_pass(&view, PD_LOG_COSH, NULL, &means);
}

static inline double pd_skewness_of(const pd_outputs *outputs, int64_t i) {
    return *pd_at(&outputs->coupled, i, i);
}

static inline double pd_log_cosh_contrast_of(const pd_outputs *outputs, int64_t i) {
    const double excess =
        outputs->means.of_channel[PD_CONTRAST][i] - pd_gaussian_contrast(PD_LOG_COSH);
    return excess * excess;
}

// Also after any other pass with a fixed score.
static inline double pd_kurtosis_of(const pd_outputs *outputs, int64_t i) {
    return outputs->means.of_channel[PD_FOURTH][i] - 3;
}
