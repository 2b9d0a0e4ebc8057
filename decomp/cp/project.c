// New slices under a CP model: a fit in which every other mode is fixed.
#include "decomp/cp/model.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

// Where the model is not known, x cannot count. Gives the factor 0 there, and x NaN in a copy.
static polyad_status hide_unknown_rows(pd_scope *scope, int mode, polyad_tensor *factor,
                                       polyad_tensor *x) {
    if (!isnan(pd_norm(factor)))
        return POLYAD_OK;
    *factor = pd_scope_copy(scope, factor->type, factor);
    *x = pd_scope_copy(scope, x->type, x);
    PD_TRY(scope->status);
    for (int64_t i = 0; i < factor->extent[0]; i++) {
        const polyad_tensor row = pd_select(factor, 0, i);
        const polyad_tensor slice = pd_select(x, mode, i);
        if (!isnan(pd_norm(&row)))
            continue;
        pd_fill(0, &row);
        pd_fill(NAN, &slice);
    }
    return POLYAD_OK;
}

// A term of weight 0 can take no score, so it must not take any of x either.
static polyad_status hide_dead_terms(pd_scope *scope, const polyad_tensor *weights,
                                     polyad_tensor *factor) {
    *factor = pd_scope_copy(scope, factor->type, factor);
    PD_TRY(scope->status);
    for (int64_t r = 0; r < weights->extent[0]; r++) {
        const polyad_tensor vector = pd_select(factor, 1, r);
        if (pd_get(weights->type, weights->data, r * weights->stride[0]) == 0)
            pd_fill(0, &vector);
    }
    return POLYAD_OK;
}

// The fit has unit vectors. All of each term's size beyond the old model's goes to the new factor.
static void restore_sizes(const polyad_cp_model *model, const polyad_cp_model *start, int mode,
                          polyad_cp_model *found) {
    const polyad_type type = found->weights.type;
    for (int64_t r = 0; r < model->weights.extent[0]; r++) {
        pd_scalar size =
            pd_get(model->weights.type, model->weights.data, r * model->weights.stride[0]);
        for (int n = 0; n < model->order; n++) {
            const polyad_tensor vector = pd_select(&start->factors[n], 1, r);
            size *= n == mode ? 1 : pd_norm(&vector);
        }
        const polyad_tensor scores = pd_select(&found->factors[mode], 1, r);
        pd_scale(size == 0 ? 0 : pd_get(type, found->weights.data, r) / size, &scores, &scores);
    }
    pd_copy(&model->weights, &found->weights);
    for (int n = 0; n < model->order; n++)
        if (n != mode)
            pd_copy(&model->factors[n], &found->factors[n]);
}

static polyad_status check_slices(const polyad_cp_model *model, const polyad_tensor *x, int mode,
                                  int64_t first) {
    PD_REQUIRE(x->order == model->order, "the model has order %d, but x is %s", model->order,
               PD_SHAPE(x));
    PD_REQUIRE(pd_is_complex(x->type) || !pd_is_complex(model->weights.type),
               "the model is complex, but x is real");
    for (int n = 0; n < x->order; n++)
        PD_REQUIRE(n == mode || x->extent[n] == model->factors[n].extent[0],
                   "mode %" PRId64 " has the extent %" PRId64 " in the model, but %" PRId64 " in x",
                   first + n, model->factors[n].extent[0], x->extent[n]);
    return POLYAD_OK;
}

polyad_status polyad_cp_project(const polyad_cp_model *model, const polyad_tensor *x, int mode,
                                const polyad_cp_options *options, polyad_cp_model *projected) {
    polyad_cp_options settings = options ? *options : (polyad_cp_options){0};
    const int64_t first = settings.numbering.first_index;
    PD_REQUIRE_POINTER(projected);
    PD_TRY(pd_check_cp_model("model", model));
    PD_TRY(pd_check_tensor("x", x));
    PD_REQUIRE(mode >= 0 && mode < model->order,
               "the model has order %d, so it has no mode %" PRId64, model->order, first + mode);
    PD_REQUIRE(!settings.start && !settings.fixed,
               "a projection takes no start and no fixed modes");
    polyad_tensor slices = x->order == model->order - 1 ? pd_repeated(x, mode, 1) : pd_view(x);
    polyad_tensor weights;
    if (settings.weights && x->order < slices.order && settings.weights->order == x->order) {
        weights = pd_repeated(settings.weights, mode, 1);
        settings.weights = &weights;
    }
    PD_TRY(check_slices(model, &slices, mode, first));
    PD_AUTO(pd_scope) scope = {0};
    polyad_cp_model start = {.order = model->order};
    for (int n = 0; n < model->order; n++) {
        start.factors[n] = pd_view(&model->factors[n]);
        if (n != mode)
            PD_TRY(hide_unknown_rows(&scope, n, &start.factors[n], &slices));
    }
    PD_TRY(hide_dead_terms(&scope, &model->weights, &start.factors[(mode + 1) % model->order]));
    start.factors[mode].data = NULL;
    settings.start = &start;
    settings.fixed = pd_modes_below(model->order) & ~POLYAD_MODE(mode);
    settings.nonnegative = (settings.nonnegative | model->nonnegative) & POLYAD_MODE(mode);
    settings.unimodal &= POLYAD_MODE(mode);
    PD_AUTO(polyad_cp_model) found = {0};
    PD_TRY(polyad_cp(&slices, model->weights.extent[0], &settings, &found));
    restore_sizes(model, &start, mode, &found);
    found.nonnegative |= model->nonnegative;
    PD_HAND_OVER(found, projected);
    return POLYAD_OK;
}
