// MD's and STOTD's criteria without their tensor. With the cube as score, the ascent's excess is
// the matrix K of the cumulants Cum(y_i, y_i, y_i, y_l).
#include "decomp/contrast/ascent.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static const double LEAST_CURVATURE = 1e-3;

// STOTD's sums over l of K_il Cum(y_i, y_i, y_j, y_l), which take a second pass.
static polyad_status contract_slices(const pd_ascent *ascent, const polyad_tensor *w) {
    const polyad_tensor *r = &ascent->covariance;
    const polyad_tensor *kr = &ascent->spare;
    pd_sample_view view;
    PD_TRY(pd_ascent_view(ascent, w, &view));
    PD_TRY(pd_gradient_pass(&view, PD_CUBE, &ascent->excess,
                            &(pd_score_means){.products = ascent->coupled}));
    PD_TRY(pd_matmul(&ascent->excess, r, kr));
    for (int64_t i = 0; i < w->extent[0]; i++)
        for (int64_t j = 0; j < w->extent[0]; j++)
            *pd_at(&ascent->coupled, i, j) -=
                *pd_at(r, i, i) * *pd_at(kr, i, j) + 2 * *pd_at(r, i, j) * *pd_at(kr, i, i);
    return POLYAD_OK;
}

static polyad_status evaluate(void *context, pd_point *point) {
    const pd_ascent *ascent = context;
    const int64_t n = point->w.extent[0];
    const bool is_sliced = ascent->contrast->kind == PD_CUMULANT_SLICES;
    const double order = is_sliced ? 3 : 4;
    const polyad_tensor *sums =
        &ascent->coupled; // its diagonal holds each row's share of the value
    PD_TRY(pd_ascent_measure(ascent, &point->w, false));
    if (is_sliced) {
        PD_TRY(contract_slices(ascent, &point->w));
    } else {
        for (int64_t i = 0; i < n; i++) {
            const double *row = pd_at(&ascent->excess, i, 0);
            pd_real_combine(n, row[i], row, 0, row, pd_at(sums, i, 0));
        }
    }
    point->value = 0;
    for (int64_t i = 0; i < n; i++) {
        point->value += *pd_at(sums, i, i);
        for (int64_t j = 0; j < n; j++) {
            const double curvature = order * (*pd_at(sums, i, i) + *pd_at(sums, j, j));
            *pd_at(&point->gradient, i, j) = order * (*pd_at(sums, i, j) - *pd_at(sums, j, i));
            *pd_at(&point->curvature, i, j) =
                curvature > LEAST_CURVATURE ? curvature : LEAST_CURVATURE;
        }
    }
    point->noise = 8 * pd_ascent_noise(ascent) * (point->value + 3 * sqrt(fabs(point->value)));
    return POLYAD_OK;
}

pd_criterion pd_cumulant_criterion(pd_ascent *ascent) {
    return (pd_criterion){.geometry = &PD_ROTATIONS,
                          .evaluate = evaluate,
                          .context = ascent,
                          .revise = pd_ascent_refine};
}
