// Picard (Ablin, Cardoso and Gramfort 2018): the invertible W that maximizes the likelihood
//
//     log |det W| + sum_i E log p_i(y_i),   p_i(y) = c exp(-y^2 / 2) / cosh(y)^s_i.
//
// With g = tanh, its relative gradient is  1 - E[y y'] - diag(s) E[g(y) y'].
#include "ica/methods/method.h"
#include "ica/separation/likelihood.h"
#include "tensor/linalg/lapack.h"

#include <math.h>

// The logarithms of the means of 1 / cosh and of cosh for a standard Gaussian.
static const double SUPER_NORMALIZER = -0.29939807202542, SUB_NORMALIZER = 0.5;

// The value is measured from that of white Gaussian outputs.
static polyad_status terms(const pd_outputs *outputs, const double *s, pd_point *point) {
    const int64_t n = point->w.extent[0];
    const pd_score_means *means = &outputs->means;
    double *singular_values = outputs->spare.data;
    PD_TRY(pd_svd(&point->w, NULL, singular_values, NULL));
    point->value = 0;
    for (int64_t i = 0; i < n; i++) {
        point->value += log(singular_values[i]) + (1 - *pd_at(&outputs->covariance, i, i)) / 2 -
                        s[i] * means->of_channel[PD_CONTRAST][i] -
                        (s[i] > 0 ? SUPER_NORMALIZER : SUB_NORMALIZER);
        for (int64_t j = 0; j < n; j++) {
            *pd_at(&point->gradient, i, j) = (i == j) - *pd_at(&outputs->covariance, i, j) -
                                             s[i] * *pd_at(&means->products, i, j);
            *pd_at(&point->curvature, i, j) =
                (1 + s[i]) * means->of_channel[PD_SECOND][j] - s[i] * *pd_at(&means->squares, i, j);
        }
    }
    return POLYAD_OK;
}

static polyad_status maximize(pd_contrast_run *run) {
    return pd_maximize_likelihood(run, &PD_INVERTIBLE, terms);
}

static polyad_status separate(const pd_ica_problem *problem, const pd_separation *separation) {
    return pd_separate_by_contrast(problem, PD_LOG_COSH, maximize, separation);
}

const pd_ica_method PD_PICARD = {
    .info = {.name = "picard",
             .summary = "maximum likelihood with two densities; its sources may be correlated",
             .most_components = PD_MOST_SAMPLED_COMPONENTS,
             .tolerance = PD_ICA_TOLERANCE,
             .max_iterations = PD_ICA_ITERATIONS},
    .is_oblique = true,
    .limit = pd_contrast_limit,
    .separate = separate,
    .equation = &PD_LIKELIHOOD_EQUATION,
};
