// Checking, applying and freeing a model.
#include "ica/model.h"

#include "decomp/notes.h"
#include "ica/synthesis.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/pass.h"

#include <stdlib.h>
#include <string.h>

polyad_status pd_check_channel_names(const char *const *names, int64_t count) {
    for (int64_t c = 0; names && c < count; c++)
        PD_REQUIRE(names[c] && !strpbrk(names[c], "\r\n"),
                   "the name of channel %" PRId64 " is not one line of text", c);
    return POLYAD_OK;
}

polyad_status pd_check_model(const polyad_ica *model) {
    PD_REQUIRE_POINTER(model);
    PD_TRY(pd_check_order("the model's unmixing", &model->unmixing, 2));
    const int64_t components = model->unmixing.extent[0];
    const int64_t channels = model->unmixing.extent[1];
    PD_REQUIRE(components > 0 && channels > 0, "the model is empty");
    const polyad_type type = pd_double_type(model->unmixing.type);
    PD_TRY(pd_check_type("the model's unmixing", &model->unmixing, type));
    PD_TRY(pd_check_like("the model's mixing", &model->mixing, type, 2,
                         (int64_t[]){channels, components}));
    PD_TRY(pd_check_like("the model's mean", &model->mean, type, 1, &channels));
    PD_REQUIRE(model->mean.stride[0] == 1, "the model's mean must be contiguous");
    PD_TRY(pd_check_finite("unmixing", &model->unmixing));
    PD_TRY(pd_check_finite("mixing", &model->mixing));
    PD_TRY(pd_check_finite("mean", &model->mean));
    return pd_check_channel_names((const char *const *)model->channel_names, channels);
}

// One allocation holds the pointers and, after them, the text.
polyad_status pd_model_name_channels(const char *const *names, polyad_ica *model) {
    if (!names)
        return POLYAD_OK;
    const int64_t count = model->mean.extent[0];
    size_t bytes = 1;
    for (int64_t c = 0; c < count; c++)
        bytes += sizeof(char *) + strlen(names[c]) + 1;
    model->channel_names = malloc(bytes);
    if (!model->channel_names)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "cannot allocate the channel names");
    char *text = (char *)(model->channel_names + count);
    for (int64_t c = 0; c < count; c++) {
        model->channel_names[c] = text;
        text = stpcpy(text, names[c]) + 1;
    }
    return POLYAD_OK;
}

void polyad_ica_free(polyad_ica *model) {
    if (!model)
        return;
    polyad_tensor *const owned[] = {&model->mean,
                                    &model->unmixing,
                                    &model->mixing,
                                    &model->report.spectrum,
                                    &model->report.deviation,
                                    &model->report.cumulants,
                                    &model->report.variance_share,
                                    &model->report.score_scales};
    for (size_t i = 0; i < sizeof owned / sizeof(void *); i++)
        polyad_tensor_free(owned[i]);
    free(model->channel_names);
    free(model->report.left_out);
    pd_notes_free(&model->report.notes);
    *model = (polyad_ica){0};
}

// out = (x - centre) matrix^T expansion + offset
static polyad_status apply(const char *name, const polyad_tensor *x, const double *centre,
                           const polyad_tensor *matrix, const polyad_tensor *expansion,
                           const polyad_tensor *offset, polyad_tensor *out) {
    PD_TRY(pd_check_order(name, x, 2));
    PD_REQUIRE(x->extent[1] == matrix->extent[1], "%s must have %" PRId64 " columns, but is %s",
               name, matrix->extent[1], PD_SHAPE(x));
    PD_REQUIRE(pd_double_type(x->type) == matrix->type, "a %s model cannot take %s %s",
               polyad_type_name(matrix->type), polyad_type_name(x->type), name);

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
    return apply("samples", samples, model->mean.data, &model->unmixing, NULL, NULL, out);
}

polyad_status polyad_ica_inverse_transform(const polyad_ica *model, const polyad_tensor *sources,
                                           polyad_tensor *out) {
    PD_TRY(pd_check_model(model));
    PD_REQUIRE_POINTER(sources);
    const polyad_tensor mean = pd_repeated(&model->mean, 0, sources->extent[0]);
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor synthesis;
    PD_TRY(pd_synthesis_matrix(&scope, model, &synthesis));
    return apply("sources", sources, NULL, &synthesis, NULL, &mean, out);
}

polyad_status polyad_ica_remove(const polyad_ica *model, const polyad_tensor *samples,
                                int64_t count, const int64_t *components, polyad_tensor *out) {
    PD_TRY(pd_check_model(model));
    PD_REQUIRE(count >= 0 && (components || count == 0), "%" PRId64 " components are missing",
               count);
    const int64_t total = model->unmixing.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    bool *is_listed = pd_scope_zeros(&scope, total, sizeof *is_listed);
    const int64_t most = pd_max(pd_min(count, total), 1);
    polyad_tensor filters = pd_scope_matrix(&scope, model->mean.type, most, model->mean.extent[0]);
    polyad_tensor changes = pd_scope_matrix(&scope, model->mean.type, most, model->mean.extent[0]);
    PD_TRY(scope.status);
    polyad_tensor synthesis;
    PD_TRY(pd_synthesis_matrix(&scope, model, &synthesis));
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
    return apply("samples", samples, model->mean.data, &filters, &changes, samples, out);
}
