#include "ica/separation/likelihood.h"

#include <math.h>

// A nearly Gaussian output could change its sign for ever.
enum {
    MOST_FLIPS = 10
};

typedef struct {
    pd_outputs *outputs;
    bool is_rotation;
    pd_likelihood_terms *terms;
    double *signs;
    int *flips; // how often each sign has changed
} likelihood;

static polyad_status evaluate(void *context, pd_point *point) {
    const likelihood *model = context;
    PD_TRY(pd_outputs_measure(model->outputs, &point->w, model->is_rotation));
    point->noise = 4 * pd_outputs_noise(model->outputs) * sqrt((double)point->w.extent[0]);
    return model->terms(model->outputs, model->signs, point);
}

// s_i = sign(E g'(y_i) E y_i^2 - E g(y_i) y_i)
static polyad_status revise_signs(const pd_criterion *criterion, double residual, pd_point *point,
                                  bool *is_redefined) {
    const likelihood *model = criterion->context;
    PD_TRY(pd_outputs_refine(model->outputs, criterion, residual, point));
    for (int64_t i = 0; i < point->w.extent[0]; i++) {
        if (model->signs[i] * *pd_at(&model->outputs->excess, i, i) > 0 &&
            model->flips[i] < MOST_FLIPS) {
            model->signs[i] *= -1;
            model->flips[i]++;
            *is_redefined = true;
        }
    }
    return *is_redefined ? model->terms(model->outputs, model->signs, point) : POLYAD_OK;
}

polyad_status pd_maximize_likelihood(pd_contrast_run *run, const pd_geometry *geometry,
                                     pd_likelihood_terms *terms) {
    const int64_t n = run->w.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    likelihood model = {.outputs = &run->outputs,
                        .is_rotation = geometry == &PD_ROTATIONS,
                        .terms = terms,
                        .signs = pd_scope_array(&scope, n, sizeof(double)),
                        .flips = pd_scope_zeros(&scope, n, sizeof(int))};
    PD_TRY(scope.status);
    for (int64_t i = 0; i < n; i++)
        model.signs[i] = 1;
    PD_TRY(pd_run_quasi_newton(run, &(pd_criterion){.geometry = geometry,
                                                    .evaluate = evaluate,
                                                    .context = &model,
                                                    .revise = revise_signs}));
    for (int64_t i = 0; i < n; i++)
        run->scales[i] *= model.signs[i];
    return POLYAD_OK;
}
