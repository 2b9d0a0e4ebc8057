// Picard-O (Ablin, Cardoso and Gramfort 2018): the rotation W that maximizes
//
//     sum_i s_i (E G(v) - E G(y_i)),   G = log cosh,  v a standard Gaussian.
//
// With K the outputs' excess, its gradient is the skew part of -diag(s) K.
#include "ica/methods/method.h"
#include "ica/separation/likelihood.h"

#include <math.h>

static const double LEAST_CURVATURE = 0.01;

static polyad_status terms(const pd_outputs *outputs, const double *s, pd_point *point) {
    const int64_t n = point->w.extent[0];
    const double *k = outputs->excess.data;
    point->value = 0;
    for (int64_t i = 0; i < n; i++) {
        point->value +=
            s[i] * (pd_gaussian_contrast(PD_LOG_COSH) - outputs->means.of_channel[PD_CONTRAST][i]);
        for (int64_t j = 0; j < n; j++) {
            const double mean = (fabs(k[i * n + i]) + fabs(k[j * n + j])) / 2;
            *pd_at(&point->gradient, i, j) = (s[j] * k[j * n + i] - s[i] * k[i * n + j]) / 2;
            *pd_at(&point->curvature, i, j) = mean > LEAST_CURVATURE ? mean : LEAST_CURVATURE;
        }
    }
    return POLYAD_OK;
}

static polyad_status maximize(pd_contrast_run *run) {
    return pd_maximize_likelihood(run, &PD_ROTATIONS, terms);
}

static polyad_status separate(const pd_ica_problem *problem, const pd_separation *separation) {
    return pd_separate_by_contrast(problem, PD_LOG_COSH, maximize, separation);
}

const pd_ica_method PD_PICARD_O = {
    .info = {.name = "picard-o",
             .summary = "maximum likelihood among rotations, so its sources are uncorrelated",
             .most_components = PD_MOST_SAMPLED_COMPONENTS,
             .tolerance = PD_ICA_TOLERANCE,
             .max_iterations = PD_ICA_ITERATIONS},
    .limit = pd_contrast_limit,
    .separate = separate,
    .equation = &PD_SCORE_EQUATION,
};
