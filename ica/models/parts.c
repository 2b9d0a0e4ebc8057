#include "ica/models/parts.h"

#include "tensor/samples/window_ranges.h"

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
    if (model->positions.data)
        PD_TRY(pd_check_like("the model's positions", &model->positions, POLYAD_F64, 2,
                             (int64_t[]){channels, 3}));
    if (model->projectors.data)
        PD_TRY(pd_check_like("the model's projectors", &model->projectors, POLYAD_F64, 2,
                             (int64_t[]){pd_min(model->projectors.extent[0], channels), channels}));
    if (!model->scales.data)
        return POLYAD_OK;
    return pd_check_like("the model's scales", &model->scales, POLYAD_F64, 2,
                         (int64_t[]){channels, PD_SCALE_COLUMNS});
}

polyad_status pd_check_input(const char *name, const polyad_tensor *x,
                             const polyad_tensor *matrix) {
    PD_TRY(pd_check_order(name, x, 2));
    PD_REQUIRE(x->extent[1] == matrix->extent[1], "%s must have %" PRId64 " columns, but is %s",
               name, matrix->extent[1], PD_SHAPE(x));
    PD_REQUIRE(pd_double_type(x->type) == matrix->type, "a %s model cannot take %s %s",
               polyad_type_name(matrix->type), polyad_type_name(x->type), name);
    return POLYAD_OK;
}
