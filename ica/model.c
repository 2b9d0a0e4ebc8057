// Applying and freeing a model.
#include "ica/model.h"

#include "decomp/notes.h"
#include "ica/models/sizes.h"
#include "ica/synthesis.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/pass.h"

#include <stdlib.h>

void polyad_ica_free(polyad_ica *model) {
    if (!model)
        return;
    polyad_tensor *const owned[] = {&model->mean,
                                    &model->unmixing,
                                    &model->mixing,
                                    &model->scales,
                                    &model->positions,
                                    &model->projectors,
                                    &model->report.spectrum,
                                    &model->report.deviation,
                                    &model->report.cumulants,
                                    &model->report.variance_share,
                                    &model->report.score_scales};
    for (size_t i = 0; i < sizeof owned / sizeof(void *); i++)
        polyad_tensor_free(owned[i]);
    free(model->channel_names);
    free(model->report.left_out);
    free(model->units);
    free(model->report.options);
    pd_notes_free(&model->report.notes);
    *model = (polyad_ica){0};
}

// out = (x - centre) matrix^T expansion + offset
static polyad_status apply(const char *name, const polyad_tensor *x, const double *centre,
                           const polyad_tensor *matrix, const polyad_tensor *expansion,
                           const polyad_tensor *offset, polyad_tensor *out) {
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(
        out, x->type, 2,
        (int64_t[]){x->extent[0], expansion ? expansion->extent[1] : matrix->extent[0]}, &result));
    PD_TRY(pd_check_in_place(&result, name, x));
    const polyad_source source = polyad_source_of(x);
    PD_TRY(pd_project_finite(
        name,
        &(pd_sample_view){.source = &source, .centre = centre, .scale = NULL, .projection = matrix},
        expansion, offset, &result));
    return pd_output_close(&result, out);
}

polyad_status polyad_ica_transform(const polyad_ica *model, const polyad_tensor *samples,
                                   polyad_tensor *out) {
    PD_TRY(pd_check_model(model));
    PD_TRY(pd_check_input("samples", samples, &model->unmixing));
    PD_TRY(pd_check_sizes(model, samples, &model->unmixing, NULL, false));
    return apply("samples", samples, model->mean.data, &model->unmixing, NULL, NULL, out);
}

polyad_status pd_model_expand(const polyad_ica *model, const polyad_tensor *matrix,
                              const char *name, const polyad_tensor *x, polyad_tensor *out) {
    PD_TRY(pd_check_input(name, x, matrix));
    const polyad_tensor mean = pd_repeated(&model->mean, 0, x->extent[0]);
    return apply(name, x, NULL, matrix, NULL, &mean, out);
}

polyad_status polyad_ica_inverse_transform(const polyad_ica *model, const polyad_tensor *sources,
                                           polyad_tensor *out) {
    PD_TRY(pd_check_model(model));
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor synthesis;
    PD_TRY(pd_synthesis_matrix(&scope, model, &synthesis));
    return pd_model_expand(model, &synthesis, "sources", sources, out);
}

// Removing components adds  (samples - mean) filters^T changes.  The scope owns both.
typedef struct {
    polyad_tensor filters, changes;
} removal_plan;

static polyad_status plan_removal(pd_scope *scope, const polyad_ica *model, int64_t count,
                                  const int64_t *components, removal_plan *removal) {
    PD_REQUIRE(count >= 0 && (components || count == 0), "%" PRId64 " components are missing",
               count);
    const int64_t total = model->unmixing.extent[0];
    bool *is_listed = pd_scope_zeros(scope, total, sizeof *is_listed);
    const int64_t most = pd_max(pd_min(count, total), 1);
    polyad_tensor filters = pd_scope_matrix(scope, model->mean.type, most, model->mean.extent[0]);
    polyad_tensor changes = pd_scope_matrix(scope, model->mean.type, most, model->mean.extent[0]);
    PD_TRY(scope->status);
    polyad_tensor synthesis;
    PD_TRY(pd_synthesis_matrix(scope, model, &synthesis));
    pd_fill(0, &filters);
    pd_fill(0, &changes);
    for (int64_t i = 0, taken = 0; i < count; i++) {
        PD_REQUIRE(components[i] >= 0 && components[i] < total,
                   "a model of %" PRId64 " components has none numbered %" PRId64
                   " (counting from 0)",
                   total, components[i]);
        if (is_listed[components[i]])
            continue;
        is_listed[components[i]] = true;
        const polyad_tensor from[] = {pd_select(&model->unmixing, 0, components[i]),
                                      pd_select(&synthesis, 1, components[i])};
        const polyad_tensor to[] = {pd_select(&filters, 0, taken), pd_select(&changes, 0, taken)};
        pd_copy(&from[0], &to[0]);
        pd_scale(-1, &from[1], &to[1]);
        taken++;
    }
    *removal = (removal_plan){.filters = filters, .changes = changes};
    return POLYAD_OK;
}

polyad_status polyad_ica_remove(const polyad_ica *model, const polyad_tensor *samples,
                                int64_t count, const int64_t *components, polyad_tensor *out) {
    PD_TRY(pd_check_model(model));
    PD_AUTO(pd_scope) scope = {0};
    removal_plan removal;
    PD_TRY(plan_removal(&scope, model, count, components, &removal));
    PD_TRY(pd_check_input("samples", samples, &model->unmixing));
    if (count > 0)
        PD_TRY(pd_check_sizes(model, samples, &removal.filters, &removal.changes, false));
    return apply("samples", samples, model->mean.data, &removal.filters, &removal.changes, samples,
                 out);
}

polyad_status polyad_ica_check(const polyad_ica *model, const polyad_tensor *samples, int64_t count,
                               const int64_t *removed) {
    PD_TRY(pd_check_model(model));
    PD_TRY(pd_check_input("samples", samples, &model->unmixing));
    if (count == 0)
        return pd_check_sizes(model, samples, &model->unmixing, NULL, true);
    PD_AUTO(pd_scope) scope = {0};
    removal_plan removal;
    PD_TRY(plan_removal(&scope, model, count, removed, &removal));
    return pd_check_sizes(model, samples, &removal.filters, &removal.changes, true);
}
