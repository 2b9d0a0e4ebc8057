#include "cli/decompose/models.h"

polyad_status ranks_for(const polyad_tensor *x, index_list listed,
                        int64_t ranks[POLYAD_MAX_ORDER]) {
    if (listed.count > 1 && listed.count != x->order)
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "--rank takes one number, or one for each of the %d modes", x->order);
    for (int n = 0; n < x->order; n++)
        ranks[n] = listed.count ? listed.indices[listed.count > 1 ? n : 0] : 0;
    return POLYAD_OK;
}

void declare_whole(index_list *modes, command_spec *spec) {
    add_option(spec, (option_spec){.name = "whole",
                                   .value = "LIST",
                                   .help = "leave these modes as they are; they get no factor",
                                   .list = modes});
}

polyad_status whole_modes_for(const polyad_tensor *x, index_list listed, polyad_mode_set *modes) {
    *modes = 0;
    for (int64_t i = 0; i < listed.count; i++) {
        if (listed.indices[i] > x->order)
            return FAIL(POLYAD_ERROR_ARGUMENT, "--whole names mode %" PRId64 ", but there are %d",
                        listed.indices[i], x->order);
        *modes |= POLYAD_MODE(listed.indices[i] - 1);
    }
    return POLYAD_OK;
}

void add_tucker_model(polyad_tucker_model *model, bool has_iterated, decomposition *result) {
    const int order = model->core.order;
    add_fit(result, model->relative_error, has_iterated ? &model->convergence : NULL,
            &model->notes);
    json_object_set_new(result->summary, "ranks", json_shape(&model->core));
    add_array(result, "core", NULL, &model->core);
    for (int n = 0; n < order; n++) {
        if (model->whole & POLYAD_MODE(n))
            continue;
        add_array(result, keep_text("singular_values%d", n + 1),
                  keep_text("Singular values of mode %d", n + 1), &model->singular_values[n]);
        add_loadings(result, n, &model->factors[n]);
    }
}

polyad_status add_symmetric_tucker_model(polyad_symmetric_tucker_model *model, bool has_iterated,
                                         bool is_packed, decomposition *result) {
    AUTO(polyad_tensor) dense = {0};
    if (!is_packed)
        TRY(polyad_symmetric_unpack(&model->core, &dense));
    add_fit(result, model->relative_error, has_iterated ? &model->convergence : NULL,
            &model->notes);
    json_object_set_new(result->summary, "rank", json_integer(model->core.dimension));
    add_array(result, "core", NULL, is_packed ? &model->core.entries : &dense);
    add_array(result, "singular_values", "Singular values", &model->singular_values);
    add_array(result, "factor", "Loadings", &model->factor);
    return POLYAD_OK;
}

void add_cp_terms(polyad_cp_model *model, decomposition *result) {
    add_fit(result, model->relative_error, &model->convergence, &model->notes);
    json_object_set_new(result->summary, "rank", json_integer(model->weights.extent[0]));
    json_object_set_new(result->summary, "degenerate", json_boolean(model->is_degenerate));
    json_object_set_new(result->summary, "starts", json_integer(model->starts));
    json_object_set_new(result->summary, "starts_at_best", json_integer(model->starts_at_best));
    add_array(result, "weights", "Weights", &model->weights);
}
