// What can be done with a PARAFAC2 model.
#include "decomp/cp/model.h"
#include "tensor/linalg/matrix.h"

#include <polyad/decomp/parafac2.h>

#include <stdlib.h>

static polyad_status check_slice(const polyad_parafac2_model *model, int64_t slice) {
    PD_REQUIRE_POINTER(model);
    PD_TRY(pd_check_cp_model("model", &model->cp));
    PD_REQUIRE(model->cp.order == 3, "a PARAFAC2 model has 3 factors, not %d", model->cp.order);
    PD_REQUIRE(model->projections && model->count == model->cp.factors[0].extent[0],
               "the model needs a projection for each of its %" PRId64 " slices",
               model->cp.factors[0].extent[0]);
    PD_REQUIRE(slice >= 0 && slice < model->count,
               "the model has %" PRId64 " slices, and so no slice %" PRId64, model->count, slice);
    const polyad_tensor *projection = &model->projections[slice];
    return pd_check_like("each projection", projection, model->cp.weights.type, 2,
                         (int64_t[]){projection->extent[0], model->cp.factors[1].extent[0]});
}

static polyad_status open_output(const polyad_parafac2_model *model, int64_t slice, int64_t columns,
                                 const polyad_tensor *out, polyad_tensor *result) {
    const polyad_tensor *projection = &model->projections[slice];
    PD_TRY(pd_output_open(out, projection->type, 2, (int64_t[]){projection->extent[0], columns},
                          result));
    for (int n = 0; n < model->cp.order; n++)
        PD_TRY(pd_check_apart(result, "the model", &model->cp.factors[n]));
    PD_TRY(pd_check_apart(result, "the model", &model->cp.weights));
    return pd_check_apart(result, "the model", projection);
}

polyad_status polyad_parafac2_profiles(const polyad_parafac2_model *model, int64_t slice,
                                       polyad_tensor *out) {
    PD_TRY(check_slice(model, slice));
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(open_output(model, slice, model->cp.weights.extent[0], out, &result));
    PD_TRY(pd_matmul(&model->projections[slice], &model->cp.factors[1], &result));
    return pd_output_close(&result, out);
}

polyad_status polyad_parafac2_reconstruct(const polyad_parafac2_model *model, int64_t slice,
                                          polyad_tensor *out) {
    PD_AUTO(polyad_tensor) profiles = {0};
    PD_TRY(polyad_parafac2_profiles(model, slice, &profiles));
    const polyad_tensor *factors = model->cp.factors;
    const polyad_tensor own[] = {pd_range(&factors[0], 0, slice, 1), pd_view(&profiles),
                                 pd_view(&factors[2])};
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(open_output(model, slice, factors[2].extent[0], out, &result));
    const polyad_tensor alone = pd_repeated(&result, 0, 1);
    PD_TRY(pd_cp_expand(&model->cp.weights, own, &alone));
    return pd_output_close(&result, out);
}

void polyad_parafac2_model_free(polyad_parafac2_model *model) {
    if (!model)
        return;
    polyad_cp_model_free(&model->cp);
    for (int64_t k = 0; model->projections && k < model->count; k++)
        polyad_tensor_free(&model->projections[k]);
    free(model->projections);
    *model = (polyad_parafac2_model){0};
}
