// The criteria of Picard-O and Picard (Ablin, Cardoso and Gramfort 2018). Each output's sign s says
// whether it is super- or sub-Gaussian; Picard gives it the density exp(-y^2 / 2) / cosh(y)^s.
#include "decomp/contrast/ascent.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

// A nearly Gaussian output could change its sign for ever.
enum {
    MOST_FLIPS = 10
};

static const double LEAST_CURVATURE = 0.01;
// The logarithms of the means of 1 / cosh and of cosh for a standard Gaussian.
static const double SUPER_NORMALIZER = -0.29939807202542, SUB_NORMALIZER = 0.5;

static void describe_rotation(const pd_ascent *ascent, pd_point *point) {
    const int64_t n = point->w.extent[0];
    const double *signs = ascent->signs;
    const double *excess = ascent->excess.data;
    point->value = 0;
    for (int64_t i = 0; i < n; i++) {
        point->value += signs[i] * (pd_gaussian_contrast(PD_LOG_COSH) -
                                    ascent->means.of_channel[PD_CONTRAST][i]);
        for (int64_t j = 0; j < n; j++) {
            const double mean = (fabs(excess[i * n + i]) + fabs(excess[j * n + j])) / 2;
            *pd_at(&point->gradient, i, j) =
                (signs[j] * excess[j * n + i] - signs[i] * excess[i * n + j]) / 2;
            *pd_at(&point->curvature, i, j) = mean > LEAST_CURVATURE ? mean : LEAST_CURVATURE;
        }
    }
}

// The value is the mean log-likelihood, less that of white Gaussian outputs.
static polyad_status describe_unmixing(const pd_ascent *ascent, pd_point *point) {
    const int64_t n = point->w.extent[0];
    const pd_score_means *means = &ascent->means;
    double *singular_values = ascent->spare.data;
    PD_TRY(pd_svd(&point->w, NULL, singular_values, NULL));
    point->value = 0;
    for (int64_t i = 0; i < n; i++) {
        const double sign = ascent->signs[i];
        point->value += log(singular_values[i]) + (1 - *pd_at(&ascent->covariance, i, i)) / 2 -
                        sign * means->of_channel[PD_CONTRAST][i] -
                        (sign > 0 ? SUPER_NORMALIZER : SUB_NORMALIZER);
        for (int64_t j = 0; j < n; j++) {
            *pd_at(&point->gradient, i, j) = (i == j) - *pd_at(&ascent->covariance, i, j) -
                                             sign * *pd_at(&means->products, i, j);
            *pd_at(&point->curvature, i, j) =
                (1 + sign) * means->of_channel[PD_SECOND][j] - sign * *pd_at(&means->squares, i, j);
        }
    }
    return POLYAD_OK;
}

static polyad_status describe(const pd_ascent *ascent, pd_point *point) {
    point->noise = 4 * pd_ascent_noise(ascent) * sqrt((double)point->w.extent[0]);
    if (ascent->contrast->kind == PD_LIKELIHOOD)
        return describe_unmixing(ascent, point);
    describe_rotation(ascent, point);
    return POLYAD_OK;
}

static polyad_status evaluate(void *context, pd_point *point) {
    const pd_ascent *ascent = context;
    PD_TRY(pd_ascent_measure(ascent, &point->w, ascent->contrast->kind == PD_LIKELIHOOD));
    return describe(ascent, point);
}

static polyad_status revise_signs(const pd_criterion *criterion, double residual, pd_point *point,
                                  bool *is_redefined) {
    const pd_ascent *ascent = criterion->context;
    PD_TRY(pd_ascent_refine(criterion, residual, point, is_redefined));
    for (int64_t i = 0; i < point->w.extent[0]; i++) {
        if (ascent->signs[i] * *pd_at(&ascent->excess, i, i) > 0 && ascent->flips[i] < MOST_FLIPS) {
            ascent->signs[i] *= -1;
            ascent->flips[i]++;
            *is_redefined = true;
        }
    }
    return *is_redefined ? describe(ascent, point) : POLYAD_OK;
}

pd_criterion pd_likelihood_criterion(pd_ascent *ascent) {
    for (int64_t i = 0; i < ascent->excess.extent[0]; i++) {
        ascent->signs[i] = 1;
        ascent->flips[i] = 0;
    }
    return (pd_criterion){.geometry = ascent->contrast->kind == PD_LIKELIHOOD ? &PD_INVERTIBLE
                                                                              : &PD_ROTATIONS,
                          .evaluate = evaluate,
                          .context = ascent,
                          .revise = revise_signs};
}
